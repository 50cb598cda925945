#include "identity/reading_key.h"

#include "base/commands.h"
#include "base/encoding.h"
#include "base/file.h"
#include "crypto/box.h"
#include "identity/keyfile.h"
#include "identity/password.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

/* The first octet of what is stored. */
enum { FORM_ENCRYPTED = 1, FORM_SEALED = 2 };

struct reading_key {
    struct key_pair pair; /* its seed gives all the rest */
    struct box_key box;
    struct cipher_key cipher;
    struct hash digest_key;
    struct secret memory; /* that this lies in */
};

static void derive(void *out, const char *label, const uint8_t seed[KEY_SEED_SIZE])
{
    struct hash hash = hash_labelled(label, span_make(seed, KEY_SEED_SIZE), SPAN(""));
    memcpy(out, &hash, HASH_SIZE);
    sodium_memzero(&hash, sizeof hash);
}

static struct reading_key *from_seed(const uint8_t seed[KEY_SEED_SIZE])
{
    struct secret memory = {0};
    struct reading_key *key = secret_extend(&memory, sizeof *key);
    key->memory = memory;
    key_pair_from_seed(&key->pair, seed);
    box_key_of(&key->box, &key->pair);
    derive(&key->cipher, "UNSEEN-READING-CIPHER-1", seed);
    derive(&key->digest_key, "UNSEEN-READING-DIGEST-1", seed);
    return key;
}

struct reading_key *reading_key_of(const struct key_pair *author)
{
    uint8_t seed[KEY_SEED_SIZE];
    derive(seed, "UNSEEN-READING-KEY-1", author->secret);
    struct reading_key *key = from_seed(seed);
    sodium_memzero(seed, sizeof seed);
    return key;
}

void reading_key_free(struct reading_key *key)
{
    struct secret memory = key ? key->memory : (struct secret){0};
    secret_free(&memory);
}

static struct span member(const json_t *object, const char *name)
{
    return span_of(json_string_value(json_object_get(object, name)));
}

/* *fields is NULL unless the file is there; release it. */
static bool load(const char *path, struct reading_state *state, json_t **fields,
                 struct error *error)
{
    json_t *object;
    *state = (struct reading_state){0};
    *fields = NULL;
    enum file_status status = keyfile_read(path, &object, &state->owner, error);
    if (status != FILE_READ)
        return status == FILE_MISSING;
    json_t *found = json_object_get(object, "reading");
    state->wants_mail = json_is_true(json_object_get(found, "mail"));
    state->started = key_parse(member(found, "key"), &state->public) &&
                     crypto_core_ed25519_is_valid_point(state->public.octets);
    if (state->started)
        *fields = json_incref(found);
    json_decref(object);
    return state->started || keyfile_damaged(path, error);
}

bool reading_key_require(const struct reading_state *state, struct error *error)
{
    return state->started ||
           error_set(error, EX_CONFIG, "private mail is not on; run: %s private on",
                     commands_ctl());
}

static struct path path_in(const char *state_dir)
{
    return keyfile_path(state_dir, "reading", "key");
}

bool reading_key_state(const char *state_dir, struct reading_state *state, struct error *error)
{
    struct path path = path_in(state_dir);
    json_t *fields;
    bool loaded = load(path.text, state, &fields, error);
    json_decref(fields);
    return loaded;
}

bool reading_key_exists(const char *state_dir)
{
    struct path path = path_in(state_dir);
    return access(path.text, F_OK) == 0 || errno != ENOENT;
}

/* The password opens keys/password.key, and that opens the seed. */
static bool open_sealed(const char *state_dir, const char *path, struct span text,
                        struct span password, struct secret *seed, struct error *error)
{
    struct secret opener = {0};
    struct key public;
    if (password_public(state_dir, &public, error) != FILE_READ ||
        !password_unlock(state_dir, password, &opener, error))
        return false;
    struct reading_key *key = from_seed((const uint8_t *)opener.data);
    uint8_t box[KEY_SEED_SIZE + BOX_OVERHEAD];
    size_t len;
    bool opened = encoding_from_base64(text, box, sizeof box, &len) &&
                  box_open_exactly(secret_extend(seed, KEY_SEED_SIZE), KEY_SEED_SIZE,
                                   span_make(box, len), &key->box);
    reading_key_free(key);
    secret_free(&opener);
    return opened || keyfile_damaged(path, error);
}

static bool open_seed(const char *state_dir, const char *path, const json_t *fields,
                      struct span password, struct secret *seed, struct error *error)
{
    struct span sealed = member(fields, "sealed");
    return sealed.data ? open_sealed(state_dir, path, sealed, password, seed, error)
                       : password_open_seed(path, member(fields, "vault"), password, seed, error);
}

struct reading_key *reading_key_unlock(const char *state_dir, struct span password,
                                       struct error *error)
{
    struct path path = path_in(state_dir);
    struct reading_state state;
    struct secret seed = {0};
    json_t *fields;
    struct reading_key *key = NULL;
    if (load(path.text, &state, &fields, error) && reading_key_require(&state, error) &&
        open_seed(state_dir, path.text, fields, password, &seed, error))
        key = from_seed((const uint8_t *)seed.data);
    secret_free(&seed);
    json_decref(fields);
    return key;
}

static bool seal_to_password(struct buf *out, const char *state_dir, const struct reading_key *key,
                             struct error *error)
{
    struct key public;
    struct buf box = {0};
    if (password_public(state_dir, &public, error) != FILE_READ)
        return false;
    if (!box_seal(&box, span_make(key->pair.secret, KEY_SEED_SIZE), &public))
        abort(); /* password_public has tried this key */
    encoding_add_base64(out, box.data, box.len);
    buf_free(&box);
    return true;
}

bool reading_key_store(const char *state_dir, const struct key_pair *author, struct span password,
                       bool wants_mail, struct error *error)
{
    struct path path = path_in(state_dir);
    struct reading_key *key = reading_key_of(author);
    struct buf text = {0};
    bool stored = password.data ? password_seal_seed(&text, key->pair.secret, password, error)
                                : seal_to_password(&text, state_dir, key, error);
    if (stored) {
        json_t *fields =
            json_pack("{ss ss sb}", "key", key_format(&key->pair.public).text,
                      password.data ? "vault" : "sealed", buf_text(&text), "mail", wants_mail);
        stored =
            keyfile_write(path.text, &author->public, "reading", fields, file_replace, error) &&
            (!password.data || password_remove(state_dir, error));
    }
    buf_free(&text);
    reading_key_free(key);
    return stored;
}

bool reading_key_want_mail(const char *state_dir, bool wants_mail, struct error *error)
{
    struct path path = path_in(state_dir);
    struct reading_state state;
    json_t *fields;
    bool stored = load(path.text, &state, &fields, error) && reading_key_require(&state, error);
    if (stored) {
        json_object_set_new(fields, "mail", json_boolean(wants_mail));
        stored = keyfile_write(path.text, &state.owner, "reading", fields, file_replace, error);
    }
    return stored;
}

void reading_key_encrypt(struct buf *out, struct span text, const struct reading_key *key)
{
    buf_add_char(out, FORM_ENCRYPTED);
    box_encrypt(out, text, SPAN(""), &key->cipher);
}

void reading_key_seal(struct buf *out, struct span text, const struct reading_state *state)
{
    buf_add_char(out, FORM_SEALED);
    if (!box_seal(out, text, &state->public))
        abort(); /* load has tried this key */
}

bool reading_key_open(struct buf *out, struct span stored, const struct reading_key *key)
{
    struct span rest = span_skip(stored, 1);
    if (stored.len && stored.data[0] == FORM_ENCRYPTED)
        return box_decrypt(out, rest, SPAN(""), &key->cipher);
    return stored.len && stored.data[0] == FORM_SEALED && box_open(out, rest, &key->box);
}

bool reading_key_seal_text(struct buf *out, struct span text, const char *state_dir,
                           struct error *error)
{
    struct reading_state state;
    if (!reading_key_state(state_dir, &state, error) || !reading_key_require(&state, error))
        return false;
    struct buf sealed = {0};
    reading_key_seal(&sealed, text, &state);
    encoding_add_base64(out, sealed.data, sealed.len);
    buf_free(&sealed);
    return true;
}

bool reading_key_open_text(struct buf *out, struct span stored, const struct reading_key *key)
{
    uint8_t *sealed = mem_alloc(stored.len, 1);
    size_t len;
    bool opened = key && encoding_from_base64(stored, sealed, stored.len, &len) &&
                  reading_key_open(out, span_make(sealed, len), key);
    free(sealed);
    return opened;
}

struct hash reading_key_digest(const struct reading_key *key, struct span text)
{
    struct hash digest;
    crypto_generichash(digest.octets, HASH_SIZE, (const uint8_t *)text.data, text.len,
                       key->digest_key.octets, HASH_SIZE);
    return digest;
}

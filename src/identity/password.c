#include "identity/password.h"

#include "base/encoding.h"
#include "crypto/vault.h"
#include "identity/keyfile.h"
#include "identity/passphrase.h"
#include "identity/reading_key.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

static struct path path_in(const char *state_dir)
{
    return keyfile_path(state_dir, "password", "key");
}

bool password_exists(const char *state_dir)
{
    struct path path = path_in(state_dir);
    bool exists = access(path.text, F_OK) == 0 || errno != ENOENT;
    return exists || reading_key_exists(state_dir);
}

static void normalise(struct secret *normal, struct span password)
{
    secret_forbid_core_dumps();
    secret_add(normal, password);
    passphrase_normalise(normal);
}

bool password_seal_seed(struct buf *out, const uint8_t seed[KEY_SEED_SIZE], struct span password,
                        struct error *error)
{
    struct secret normal = {0};
    struct buf vault = {0};
    normalise(&normal, password);
    bool sealed = vault_seal(&vault, span_make(seed, KEY_SEED_SIZE), secret_span(&normal), error);
    if (sealed)
        encoding_add_base64(out, vault.data, vault.len);
    buf_free(&vault);
    secret_free(&normal);
    return sealed;
}

bool password_open_seed(const char *path, struct span text, struct span password,
                        struct secret *seed, struct error *error)
{
    uint8_t vault[256];
    size_t len;
    if (!encoding_from_base64(text, vault, sizeof vault, &len))
        return keyfile_damaged(path, error);
    struct secret normal = {0};
    normalise(&normal, password);
    bool opened = vault_open(span_make(vault, len), secret_span(&normal), seed, error);
    secret_free(&normal);
    if (opened ? seed->len != KEY_SEED_SIZE : error->status == EX_DATAERR)
        return keyfile_damaged(path, error);
    return opened;
}

bool password_store(const char *state_dir, struct span password, struct error *error)
{
    struct path path = path_in(state_dir);
    struct key_pair pair;
    struct buf text = {0};
    key_pair_generate(&pair);
    bool stored = password_seal_seed(&text, pair.secret, password, error) &&
                  keyfile_make_folder(state_dir, error) &&
                  keyfile_write(path.text, &pair.public, "vault", json_string(buf_text(&text)),
                                file_replace, error);
    key_pair_wipe(&pair);
    buf_free(&text);
    return stored;
}

bool password_remove(const char *state_dir, struct error *error)
{
    struct path path = path_in(state_dir);
    return file_remove(path.text, error);
}

enum file_status password_public(const char *state_dir, struct key *key, struct error *error)
{
    struct path path = path_in(state_dir);
    json_t *object;
    enum file_status status = keyfile_read(path.text, &object, key, error);
    if (status == FILE_READ)
        json_decref(object);
    if (status == FILE_READ && !crypto_core_ed25519_is_valid_point(key->octets)) {
        keyfile_damaged(path.text, error);
        status = FILE_FAILED;
    }
    return status;
}

bool password_unlock(const char *state_dir, struct span password, struct secret *seed,
                     struct error *error)
{
    struct path path = path_in(state_dir);
    json_t *object;
    struct key key;
    bool opened = false;
    enum file_status status = keyfile_read(path.text, &object, &key, error);
    if (status == FILE_MISSING)
        error_set(error, EX_NOPERM, "wrong password");
    if (status == FILE_READ) {
        struct span text = span_of(json_string_value(json_object_get(object, "vault")));
        opened = password_open_seed(path.text, text, password, seed, error);
        json_decref(object);
    }
    return opened;
}

#include "identity/identity.h"

#include "base/commands.h"
#include "base/encoding.h"
#include "base/file.h"
#include "crypto/vault.h"
#include "identity/keyfile.h"

#include <unistd.h>

static const struct {
    const char *name, *option;
} roles[] = {[IDENTITY_AUTHOR] = {"author", ""}, [IDENTITY_NODE] = {"node", " --node"}};

struct stored_key {
    struct key public;
    uint8_t vault[256];
    size_t vault_len;
};

struct identity identity_of(const struct config *config)
{
    return (struct identity){
        config->state_dir,
        .source = {config->passphrase_file, config->passphrase_command, config->route.timeout}};
}

void identity_forget(struct identity *identity)
{
    secret_free(&identity->passphrase);
}

static enum identity_status load(const char *path, enum identity_role role,
                                 struct stored_key *stored, struct error *error)
{
    json_t *object;
    enum file_status status = keyfile_read(path, &object, &stored->public, error);
    if (status == FILE_MISSING) {
        error_set(error, EX_CONFIG, "there is no %s key yet; make one with \"%s key new%s\"",
                  roles[role].name, commands_ctl(), roles[role].option);
        return IDENTITY_MISSING;
    }
    if (status != FILE_READ)
        return IDENTITY_FAILED;
    struct span text = span_of(json_string_value(json_object_get(object, "vault")));
    bool sound =
        encoding_from_base64(text, stored->vault, sizeof stored->vault, &stored->vault_len);
    json_decref(object);
    return sound || keyfile_damaged(path, error) ? IDENTITY_FOUND : IDENTITY_FAILED;
}

enum identity_status identity_public(const char *state_dir, enum identity_role role,
                                     struct key *key, struct error *error)
{
    struct path path = keyfile_path(state_dir, roles[role].name, "key");
    struct stored_key stored;
    enum identity_status status = load(path.text, role, &stored, error);
    if (status == IDENTITY_FOUND)
        *key = stored.public;
    return status;
}

static bool need_passphrase(struct identity *identity, bool is_new, struct error *error)
{
    if (identity->passphrase.len)
        return true;
    if (!passphrase_get(&identity->passphrase, identity->source, is_new, error))
        return false;
    passphrase_normalise(&identity->passphrase);
    return true;
}

static bool open_key(const char *path, const struct stored_key *stored, struct span passphrase,
                     struct key_pair *pair, struct error *error)
{
    struct secret seed = {0};
    if (!vault_open(span_make(stored->vault, stored->vault_len), passphrase, &seed, error)) {
        if (error->status == EX_DATAERR)
            error->status = EX_IOERR;
        return error_wrap(error, "cannot unlock %s", path);
    }
    bool whole = seed.len == KEY_SEED_SIZE;
    if (whole)
        key_pair_from_seed(pair, (const uint8_t *)seed.data);
    secret_free(&seed);
    if (whole && key_equal(&pair->public, &stored->public))
        return true;
    key_pair_wipe(pair);
    return keyfile_damaged(path, error);
}

static bool unlock(struct identity *identity, const char *path, const struct stored_key *stored,
                   struct key_pair *pair, struct error *error)
{
    bool has_one = need_passphrase(identity, false, error);
    if (has_one && open_key(path, stored, secret_span(&identity->passphrase), pair, error))
        return true;
    bool is_wrong = has_one && error->status == EX_NOPERM;
    identity->lacks_passphrase = !has_one || is_wrong;
    const char *origin = passphrase_origin(identity->source);
    if (!is_wrong || !origin)
        return false;
    struct error cause = *error;
    return error_set(error, EX_NOPERM, "%s; it was taken from %s", cause.text, origin);
}

enum identity_status identity_unlock(struct identity *identity, enum identity_role role,
                                     struct key_pair *pair, struct error *error)
{
    struct path path = keyfile_path(identity->state_dir, roles[role].name, "key");
    struct stored_key stored;
    enum identity_status status = load(path.text, role, &stored, error);
    if (status == IDENTITY_FOUND && !unlock(identity, path.text, &stored, pair, error))
        status = IDENTITY_FAILED;
    return status;
}

/* A push may need both keys and has one source for passphrases. */
static bool settle_passphrase(struct identity *identity, enum identity_role role,
                              struct error *error)
{
    struct key_pair other;
    enum identity_status status = identity_unlock(
        identity, role == IDENTITY_NODE ? IDENTITY_AUTHOR : IDENTITY_NODE, &other, error);
    key_pair_wipe(&other);
    if (status == IDENTITY_FAILED && error->status == EX_NOPERM)
        return error_wrap(error, "both keys must have the same passphrase");
    return status != IDENTITY_FAILED && need_passphrase(identity, true, error);
}

static bool store(struct identity *identity, const char *path, const struct key_pair *pair,
                  bool (*install)(const char *, struct span, struct error *), struct error *error)
{
    struct buf vault = {0}, text = {0};
    if (!vault_seal(&vault, span_make(pair->secret, KEY_SEED_SIZE),
                    secret_span(&identity->passphrase), error))
        return error_wrap(error, "cannot create %s", path);
    encoding_add_base64(&text, vault.data, vault.len);
    bool stored =
        keyfile_make_folder(identity->state_dir, error) &&
        keyfile_write(path, &pair->public, "vault", json_string(buf_text(&text)), install, error);
    buf_free(&vault);
    buf_free(&text);
    return stored;
}

bool identity_create(struct identity *identity, enum identity_role role,
                     const struct key_pair *pair, struct error *error)
{
    struct path path = keyfile_path(identity->state_dir, roles[role].name, "key");
    struct stored_key held;
    enum identity_status status = load(path.text, role, &held, error);
    bool created = false;
    if (status == IDENTITY_MISSING)
        created = settle_passphrase(identity, role, error) &&
                  store(identity, path.text, pair, file_create, error);
    else if (status == IDENTITY_FOUND)
        created = key_equal(&held.public, &pair->public) ||
                  error_set(error, EX_DATAERR,
                            "cannot create %s: it holds a key already, which is never "
                            "overwritten; to start anew, move that file away",
                            path.text);
    return created;
}

bool identity_rewrite(struct identity *identity, const struct key_pair *const pairs[IDENTITY_ROLES],
                      struct error *error)
{
    struct path staged[IDENTITY_ROLES];
    bool done = true;
    for (size_t role = 0; role < IDENTITY_ROLES; role++) {
        staged[role] = keyfile_path(identity->state_dir, roles[role].name, "next");
        if (done && pairs[role])
            done = store(identity, staged[role].text, pairs[role], file_replace, error);
    }
    for (size_t role = 0; role < IDENTITY_ROLES; role++) {
        struct path path = keyfile_path(identity->state_dir, roles[role].name, "key");
        if (done && pairs[role])
            done = file_rename(staged[role].text, path.text, error) ||
                   error_wrap(error, "a key may have either passphrase now, so do this again");
        unlink(staged[role].text);
    }
    return done;
}

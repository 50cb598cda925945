#include "identity/rekey.h"

#include "base/lock.h"

#include <unistd.h>

struct rekeying {
    struct key_pair pairs[IDENTITY_ROLES];
    const struct key_pair *unlocked[IDENTITY_ROLES]; /* within pairs, or NULL */
    size_t opened, locked;                           /* how many keys */
};

/* Tries the keys that are still locked.  A wrong passphrase is no failure, but fills error. */
static bool unlock_some(struct rekeying *keys, struct identity *identity, struct error *error)
{
    keys->locked = 0;
    for (size_t role = 0; role < IDENTITY_ROLES; role++) {
        struct error cause;
        if (keys->unlocked[role])
            continue;
        enum identity_status status =
            identity_unlock(identity, (enum identity_role)role, &keys->pairs[role], &cause);
        if (status == IDENTITY_FOUND) {
            keys->unlocked[role] = &keys->pairs[role];
            keys->opened++;
        } else if (status == IDENTITY_FAILED) {
            *error = cause;
            keys->locked++;
            if (cause.status != EX_NOPERM)
                return false;
        }
    }
    return true;
}

/* The user may have put the new passphrase into passphrase_file already. */
static bool unlock_with_old(struct rekeying *keys, struct identity *identity, struct error *error)
{
    if (!unlock_some(keys, identity, error))
        return false;
    struct identity typed = {.state_dir = identity->state_dir};
    struct error no_terminal;
    bool sound = true;
    if (keys->locked && passphrase_is_unattended(identity->source) &&
        passphrase_ask(&typed.passphrase, "Old passphrase: ", &no_terminal)) {
        passphrase_normalise(&typed.passphrase);
        sound = unlock_some(keys, &typed, error);
    }
    identity_forget(&typed);
    return sound && keys->opened;
}

static bool change(struct rekeying *keys, struct identity *identity, const char *new_path,
                   struct error *error)
{
    if (!unlock_with_old(keys, identity, error))
        return false;
    struct identity next = {.state_dir = identity->state_dir};
    bool done = passphrase_get_new(&next.passphrase, new_path, error);
    if (!done && !new_path && error->status == EX_CONFIG)
        error_set(error, EX_CONFIG,
                  "type a new passphrase at a terminal, or give --new-passphrase-file");
    if (done) {
        passphrase_normalise(&next.passphrase);
        done = unlock_some(keys, &next, error) && !keys->locked &&
               identity_rewrite(&next, keys->unlocked, error);
    }
    identity_forget(&next);
    return done;
}

bool rekey_run(struct identity *identity, const char *new_path, struct error *error)
{
    struct key key;
    if (identity_public(identity->state_dir, IDENTITY_NODE, &key, error) == IDENTITY_MISSING &&
        identity_public(identity->state_dir, IDENTITY_AUTHOR, &key, error) == IDENTITY_MISSING)
        return false;
    int lock = lock_run(identity->state_dir, "rekeying", error);
    if (lock < 0)
        return false;
    struct rekeying keys = {0};
    bool done = change(&keys, identity, new_path, error);
    for (size_t role = 0; role < IDENTITY_ROLES; role++)
        key_pair_wipe(&keys.pairs[role]);
    close(lock);
    return done;
}

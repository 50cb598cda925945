/* The user's two keys, in the folder "keys" of the state folder.  Each is a file with the public
 * key in the clear and the seed in a vault.  One passphrase opens both.  Call sodium_init first. */
#ifndef UNSEEN_IDENTITY_IDENTITY_H
#define UNSEEN_IDENTITY_IDENTITY_H

#include "config/config.h"
#include "crypto/key.h"
#include "identity/passphrase.h"

enum identity_role {
    IDENTITY_AUTHOR, /* signs posts */
    IDENTITY_NODE,   /* names this leaf to peers that list it */
};

enum { IDENTITY_ROLES = 2 };

/* All but IDENTITY_FOUND fill the error; that of IDENTITY_MISSING says how to make the key. */
enum identity_status { IDENTITY_FOUND, IDENTITY_MISSING, IDENTITY_FAILED };

/* For one thread at a time. */
struct identity {
    const char *state_dir;
    struct passphrase_source source;
    struct secret passphrase; /* kept once had, so that it is asked for once */
    bool lacks_passphrase;    /* a key stayed locked because it was wrong, or not to be had */
};

struct identity identity_of(const struct config *config);

/* Wipes the passphrase.  Call it as soon as the keys are unlocked. */
void identity_forget(struct identity *identity);

/* Needs no passphrase. */
enum identity_status identity_public(const char *state_dir, enum identity_role role,
                                     struct key *key, struct error *error) MUST_CHECK;

/* Gets the passphrase, unless the key is missing; a wrong one has the status EX_NOPERM.  It takes
 * 32 MiB for a tenth of a second or more, so call it before other work fills the memory.  Pass the
 * pair to key_pair_wipe afterwards. */
enum identity_status identity_unlock(struct identity *identity, enum identity_role role,
                                     struct key_pair *pair, struct error *error) MUST_CHECK;

/* Stores pair, making the folders.  A different key in that role is never replaced (EX_DATAERR).
 * If there is a key in the other role, the passphrase must open that too. */
bool identity_create(struct identity *identity, enum identity_role role,
                     const struct key_pair *pair, struct error *error) MUST_CHECK;

/* Writes the key files anew under identity->passphrase.  pairs is by role, with NULL for a key that
 * is left alone.  All is written before any file is replaced, so a full disk changes nothing. */
bool identity_rewrite(struct identity *identity, const struct key_pair *const pairs[IDENTITY_ROLES],
                      struct error *error) MUST_CHECK;

#endif

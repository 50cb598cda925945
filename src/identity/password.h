/* The newsreader's password is not stored.  It locks a seed, and is right if it opens that.
 *
 * With private mail, that seed is the reading key's.  Before then it is a random one, in
 * keys/password.key.  "private on" seals the reading key to that one's public half, so the password
 * goes on serving although the leaf does not know it. */
#ifndef UNSEEN_IDENTITY_PASSWORD_H
#define UNSEEN_IDENTITY_PASSWORD_H

#include "base/file.h"
#include "crypto/key.h"
#include "crypto/secret.h"

/* Whether there is one, of either sort.  A file that cannot be read counts. */
bool password_exists(const char *state_dir);

/* These are about keys/password.key. */
MUST_CHECK bool password_store(const char *state_dir, struct span password, struct error *error);
MUST_CHECK bool password_remove(const char *state_dir, struct error *error);
MUST_CHECK enum file_status password_public(const char *state_dir, struct key *key,
                                            struct error *error);

/* Fills *seed, which must be empty.  Fails with EX_NOPERM if the password is wrong, or if there is
 * none. */
MUST_CHECK bool password_unlock(const char *state_dir, struct span password, struct secret *seed,
                                struct error *error);

/* A seed under a password, as text for a key file, and back.  path is for messages. */
MUST_CHECK bool password_seal_seed(struct buf *out, const uint8_t seed[KEY_SEED_SIZE],
                                   struct span password, struct error *error);
MUST_CHECK bool password_open_seed(const char *path, struct span text, struct span password,
                                   struct secret *seed, struct error *error);

#endif

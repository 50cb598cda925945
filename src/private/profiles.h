/* Private profiles (UN-RFC 0022 section 6).  A key may send one as a letter, or post one in a
 * closed group.  It holds only there, and is not shown as a message. */
#ifndef UNSEEN_PRIVATE_PROFILES_H
#define UNSEEN_PRIVATE_PROFILES_H

#include "identity/reading_key.h"
#include "spool/spool.h"

#include <jansson.h>

#define PROFILES_TYPE "application/x-unseenet-profile"

/* Whether the spool may have any from the key with that fingerprint.  It needs no secret, and so
 * can spare unlocking one. */
bool profiles_may_have(struct spool *spool, const struct fingerprint *author);

/* A new object that maps "local.mail" and Group IDs to the key's newest profile in each.  One that
 * has been withdrawn is left out, and so are pictures. */
json_t *profiles_load(struct spool *spool, const struct reading_key *key,
                      const struct fingerprint *author);

#endif

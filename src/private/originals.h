/* Private messages as nodes carry them.  One that the user has sent names its recipient's inbox, so
 * it is stored under the reading key. */
#ifndef UNSEEN_PRIVATE_ORIGINALS_H
#define UNSEEN_PRIVATE_ORIGINALS_H

#include "article/msgid.h"
#include "config/config.h"
#include "identity/reading_key.h"

/* Adds the signed octets of a private message, or nothing if they are not held.  For a sent one it
 * unlocks the reading key, as opening_unlock does. */
MUST_CHECK bool originals_load(const struct config *config, bool may_ask, const struct msgid *id,
                               struct buf *raw, struct error *error);

/* Seals the sent ones that unseen 0.1.0 stored in the clear, in sessions of its own.  It takes no
 * secret, and once it has finished, later calls do nothing. */
MUST_CHECK bool originals_seal_old(const char *state_dir, const struct reading_state *reader,
                                   struct error *error);

#endif

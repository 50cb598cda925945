/* Letters that the user has sent from another leaf or client.  Each lies in its recipient's inbox,
 * sealed so that the sender can open it too (UN-RFC 0044 section 6).  Nothing lists them, since a
 * list under the user's key would tell nodes when the user writes. */
#ifndef UNSEEN_PULL_SENT_H
#define UNSEEN_PULL_SENT_H

#include "pull/pull.h"

/* Each of these puts the user's letters into local.mail, and nothing else.  Each uses connections
 * of its own, with no node key. */

/* Asks for these IDs, which answers have named.  A peer's failure is only logged. */
MUST_CHECK bool sent_fetch(struct pull *pull, const struct key_pair *user, const struct msgid *ids,
                           size_t count, struct error *error);

/* Unlocks the author key, and goes through all of the inbox of WHO. */
MUST_CHECK bool sent_search(struct pull *pull, const char *who, struct error *error);

#endif

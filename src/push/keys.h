/* What the peer has of a closed group's keys, which its owner may have changed from elsewhere. */
#ifndef UNSEEN_PUSH_KEYS_H
#define UNSEEN_PUSH_KEYS_H

#include "push/upstream.h"

/* Takes into the spool the key updates and grants that it lacks.  *newest is the last epoch that
 * the peer lists an update for, or 0. */
MUST_CHECK bool keys_fetch(struct upstream *upstream, const struct config *config,
                           struct span group, uint64_t *newest, struct error *error);

#endif

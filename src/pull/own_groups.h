/* Finds out what the user's key has on the network from other clients: an inbox whose mail would
 * expire unread, groups that need renewing, and the subscriptions and contacts in state@.  The
 * question names the user, so it has a connection of its own.  It is asked after an import, and
 * then about twice a year. */
#ifndef UNSEEN_PULL_OWN_GROUPS_H
#define UNSEEN_PULL_OWN_GROUPS_H

#include "pull/pull.h"

/* A peer's failure is only logged.  If none answers, the next pull asks again. */
MUST_CHECK bool own_groups_find(struct pull *pull, struct error *error);

#endif

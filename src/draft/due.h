/* The drafts that the leaf queues by itself, to renew the user's groups and names before they
 * expire. */
#ifndef UNSEEN_DRAFT_DUE_H
#define UNSEEN_DRAFT_DUE_H

#include "config/config.h"

/* Queues them.  It needs no secret and no connection.  Every push calls it first, also when the
 * outbox is empty. */
MUST_CHECK bool due_queue(const struct config *config, struct error *error);

#endif

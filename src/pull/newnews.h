/* What a peer lists with NEWNEWS, and the state of the feeds that we follow. */
#ifndef UNSEEN_PULL_NEWNEWS_H
#define UNSEEN_PULL_NEWNEWS_H

#include "pull/backlog.h"
#include "pull/visit.h"

/* Replaces ids with the whole of a listing, trying again if the connection breaks, and counts it in
 * the visit.  Fails the visit when it fails. */
MUST_CHECK bool newnews_list(struct visit *visit, int64_t since, struct backlog *ids);

#endif

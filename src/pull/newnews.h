/* What a peer lists with NEWNEWS, and the state of the feeds that we follow. */
#ifndef UNSEEN_PULL_NEWNEWS_H
#define UNSEEN_PULL_NEWNEWS_H

#include "pull/backlog.h"
#include "pull/visit.h"

/* Replaces ids with the whole of a listing, trying again if the connection breaks, and counts it in
 * the visit.  Fails the visit when it fails. */
MUST_CHECK bool newnews_list(struct visit *visit, int64_t since, struct backlog *ids);

/* Reads the answers for so many feeds of feeds_ask, and adds the IDs of their state.  If the
 * connection breaks, it is for the caller to fail the visit. */
MUST_CHECK bool newnews_read_feeds(struct visit *visit, size_t feeds, struct backlog *ids);

#endif

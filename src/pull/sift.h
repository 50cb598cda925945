/* Which listed IDs a peer need not be asked for. */
#ifndef UNSEEN_PULL_SIFT_H
#define UNSEEN_PULL_SIFT_H

#include "pull/backlog.h"
#include "pull/visit.h"

/* Whether the spool has had the article, or has an outcome for this peer's copy. */
bool sift_is_handled(struct spool *spool, const struct visit *visit, const struct msgid *id);

/* Both count what is handled as known, and fail the visit when they fail. */

/* Tops up the fetcher's queue from the listing. */
MUST_CHECK bool sift_into_queue(struct visit *visit, struct backlog *listed,
                                struct fetcher *fetcher);

/* Goes through the rest of the listing, and adds to *lacked how many are not handled. */
bool sift_count(struct visit *visit, struct backlog *listed, uint64_t *lacked);

#endif

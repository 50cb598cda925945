/* The IDs to fetch from one peer, in listed order.  The listing is sifted against the spool only a
 * little ahead of the requests, so that what other peers store meanwhile is not fetched again. */
#ifndef UNSEEN_PULL_QUEUE_H
#define UNSEEN_PULL_QUEUE_H

#include "pull/visit.h"

/* ids[answered, sent) are on their way, ids[sent, wanted) are to be asked for, and
 * ids[sifted, count) have not been looked at.  Set the first two and zero the rest. */
struct queue {
    struct visit *visit;
    struct msgid_list *ids;
    size_t answered, sent, wanted, sifted;
};

/* Sifts until `ahead` IDs are ready to be asked for, or the listing is used up.  Counts the rest as
 * known. */
bool queue_fill(struct queue *queue, size_t ahead, struct error *error);

/* Starts over with IDs that are wanted although they were not listed. */
void queue_restart(struct queue *queue, const struct msgid_list *ids);

#endif

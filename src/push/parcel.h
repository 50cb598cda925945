/* One signed article on its way: a post, a sealed submission or our ripe@ manifest. */
#ifndef UNSEEN_PUSH_PARCEL_H
#define UNSEEN_PUSH_PARCEL_H

#include "push/sender.h"

struct parcel {
    struct sender *sender;
    struct job *job; /* whose letter holds raw, and is saved before each offer; or NULL */
    struct buf *raw;
    int bits; /* the postage to start with */
};

/* What a key of this level owes.  Our own min_pow counts too: what pays less would be refused by
 * our spool, and by the nodes beyond a lenient peer. */
int parcel_postage(const struct sender *sender, int group_min_pow, int level);

/* Stamps raw, unless it has that many bits. */
bool parcel_stamp(struct sender *sender, struct buf *raw, int bits, struct error *error);

/* Stamps and offers it, and again with more postage if the peer asks for that. */
bool parcel_offer(const struct parcel *parcel, struct answer *answer, struct error *error);

/* For a job's parcel that got any answer.  True if the peer has it, or if it is too old and can
 * never be taken: then raw is emptied, and the caller may sign anew. */
bool parcel_settle(const struct parcel *parcel, const struct answer *answer, struct error *error);

#endif

/* One signed article on its way: a post, a sealed submission or our ripe@ manifest. */
#ifndef UNSEEN_PUSH_OUTGOING_H
#define UNSEEN_PUSH_OUTGOING_H

#include "push/sender.h"

struct outgoing {
    struct sender *sender;
    struct job *job; /* whose draft holds raw, and is saved before each offer; or NULL */
    struct buf *raw;
    int bits; /* the postage to start with */
};

/* What a key of this level owes.  Our own min_pow counts too: what pays less would be refused by
 * our spool, and by the nodes beyond a lenient peer. */
int outgoing_postage(const struct sender *sender, int group_min_pow, int level);

/* Stamps raw, unless it has that many bits. */
MUST_CHECK enum send_result outgoing_stamp(struct sender *sender, struct buf *raw, int bits,
                                           struct error *error);

/* Stamps and offers it, and again with more postage if the peer asks for that.  SEND_OK
 * means only that there is an answer. */
MUST_CHECK enum send_result outgoing_offer(const struct outgoing *outgoing, struct answer *answer,
                                           struct error *error);

/* For a job's article that got any answer.  SEND_OK if the peer has it.  SEND_REMAKE if it is too
 * old, and no node can ever take it. */
MUST_CHECK enum send_result outgoing_settle(const struct outgoing *outgoing,
                                            const struct answer *answer, struct error *error);

/* Makes a draft wait if the peer has answered it with "441 quota" today.  The peer must be
 * connected. */
MUST_CHECK enum send_result outgoing_check_quota(const struct job *job, struct error *error);

/* Empties raw, which is the draft's article or its envelope, and forgets where it was offered. */
void outgoing_drop(struct queued *queued, struct buf *raw);

#endif

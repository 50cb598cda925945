/* The connection to the peer that takes our posts, which is dialled when it is needed.  A call that
 * fails fills error, and nothing more can be sent in this run. */
#ifndef UNSEEN_PUSH_UPSTREAM_H
#define UNSEEN_PUSH_UPSTREAM_H

#include "article/blob.h"
#include "article/manifest.h"
#include "peer/peer.h"

/* Set the first two and zero the rest. */
struct upstream {
    const struct config_peer *node;
    const struct key_pair *node_key; /* or NULL.  It is shown only for streaming */

    struct peer peer; /* its offer stays readable between connections */
    bool connected, streaming;
    bool anonymous;        /* see upstream_set_anonymous */
    bool wants_node_key;   /* the last dial failed since it was anonymous, and POST is barred */
    bool owes_gap;         /* before it is dialled again */
    int64_t opened;        /* by clock_ticks */
    struct blob_id staged; /* the first file of an article that it may not have taken, or "" */
};

/* What a node said to an article. */
struct answer {
    enum reason reason; /* REASON_NONE if it has the article now, whether or not it had before */
    int bits;           /* the postage that it asked for, or 0 */
    bool lacks_chain;   /* it wants our ripe@ manifest first */
    bool over_quota;    /* it has taken all the files that it will today */
    char text[256];     /* its words, cleaned */
};

/* Connects, unless it is connected. */
MUST_CHECK bool upstream_dial(struct upstream *upstream, struct error *error);

/* Call it before long work too, so that no connection is left idle. */
void upstream_hang_up(struct upstream *upstream);

/* For after a call on peer has failed: hangs up, fills error and returns false. */
bool upstream_give_up(struct upstream *upstream, struct error *error);

/* Hangs up, so that what is sent next shares no connection with what went before.  A gap is left
 * before the next. */
void upstream_separate(struct upstream *upstream);

/* The same, and while anonymous the node key is not shown, so that only POST will do. */
void upstream_set_anonymous(struct upstream *upstream, bool anonymous);

/* The peer's time, once it has been dialled.  Articles are dated by it, since it is what they are
 * judged by, and since our own clock's error would mark them. */
int64_t upstream_now(const struct upstream *upstream);

/* Sends a signed article. */
MUST_CHECK bool upstream_offer(struct upstream *upstream, struct span raw, struct answer *answer,
                               struct error *error);

/* Asks whether the peer holds an article. */
MUST_CHECK bool upstream_holds(struct upstream *upstream, struct span id, bool *holds,
                               struct error *error);

/* Fetches a group's manifest into raw.  *manifest is NULL unless the peer has one that
 * the group's owner has signed; free it. */
MUST_CHECK bool upstream_manifest(struct upstream *upstream, const char *group, struct buf *raw,
                                  struct manifest **manifest, struct error *error);

#endif

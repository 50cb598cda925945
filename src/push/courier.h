/* The line to the accepting peer, which is dialled when it is needed.  A call that fails fills
 * error and sets broken: nothing more can be sent in this run. */
#ifndef UNSEEN_PUSH_COURIER_H
#define UNSEEN_PUSH_COURIER_H

#include "article/manifest.h"
#include "peer/peer.h"

/* Set the first two and zero the rest. */
struct courier {
    const struct config_peer *node;
    const struct key_pair *node_key; /* or NULL.  It is shown only for streaming */

    struct peer peer; /* its offer stays readable between connections */
    bool connected, streaming, broken;
    int64_t opened; /* by clock_ticks */
};

/* What a node said to an article. */
struct answer {
    enum reason reason; /* REASON_NONE if it has the article now, whether or not it had before */
    int bits;           /* the postage that it asked for, or 0 */
    bool lacks_chain;   /* it wants our ripe@ manifest first */
    char text[256];     /* its words, cleaned */
};

/* Connects, unless it is connected. */
bool courier_dial(struct courier *courier, struct error *error);

/* Call it before long work too, so that no connection is left idle. */
void courier_hang_up(struct courier *courier);

/* The peer's time, once it has been dialled.  Articles are dated by it, since it is what they are
 * judged by, and since our own clock's error would mark them. */
int64_t courier_now(const struct courier *courier);

/* Sends a signed article. */
bool courier_offer(struct courier *courier, struct span raw, struct answer *answer,
                   struct error *error);

/* Asks whether the peer holds an article. */
bool courier_holds(struct courier *courier, struct span id, bool *holds, struct error *error);

/* Fetches a key-bound group's manifest into raw.  *manifest is NULL unless the peer has one that
 * the group's owner has signed; free it. */
bool courier_manifest(struct courier *courier, const char *group, struct buf *raw,
                      struct manifest **manifest, struct error *error);

#endif

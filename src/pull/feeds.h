/* Following a feed (UN-RFC 0034).  A feed is key-bound, so NEWNEWS leaves out its state: the
 * manifest, and the pins and pinned posts that are older than we ask for.  They are found with
 * GROUP and HDR, for each feed that the wildmat names in full. */
#ifndef UNSEEN_PULL_FEEDS_H
#define UNSEEN_PULL_FEEDS_H

#include "article/msgid.h"
#include "peer/peer.h"

/* Queues the commands, and says for how many feeds. */
size_t feeds_ask(struct peer *peer, const char *wildmat);

/* Reads the answers for one feed, and adds the IDs of its state, control articles first.  A peer
 * that lacks the feed or the commands adds none. */
bool feeds_read(struct peer *peer, struct msgid_list *ids);

#endif

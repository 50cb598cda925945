/* Our ripe@ manifest, which a node must hold before it takes our posts (UN-RFC 0025, 0029). */
#ifndef UNSEEN_PUSH_PUBLISH_H
#define UNSEEN_PUSH_PUBLISH_H

#include "push/sender.h"

/* Makes sure that the peer holds our chain, at a level that satisfies both the peer and a group
 * with this min_ripe.  A chain published from elsewhere is adopted.  While the key is not ripe
 * enough, the draft waits. */
MUST_CHECK enum send_result publish_ensure(struct sender *sender, int min_ripe,
                                           struct error *error);

/* Publishes the chain, for a peer that says that it lacks it. */
MUST_CHECK enum send_result publish_again(struct sender *sender, struct error *error);

/* The level that our articles can claim. */
int publish_level(const struct sender *sender);

/* Adds the value of Key-Ripening for that level; nothing if the key is unripe. */
void publish_add_point(struct buf *out, const struct sender *sender);

/* Gives an article the Key-Ripening for that level, which its signature does not cover. */
void publish_cite(const struct sender *sender, struct buf *raw);

#endif

/* The last posts in a closed group before a member was removed.  Dates are rounded, so such a post
 * can have the same date as the key update that ended its epoch.  A node lists the update first,
 * and the public pull then refuses the post, as a node would.  A member's public pull must not
 * differ from anybody else's, so a member fetches these posts again on a connection of its own. */
#ifndef UNSEEN_PULL_LAST_POSTS_H
#define UNSEEN_PULL_LAST_POSTS_H

#include "pull/pull.h"

/* Notes such posts.  Call it in the public half, before the new articles are searched for
 * envelopes. */
MUST_CHECK bool last_posts_note(struct pull *pull, struct error *error);

/* For the private half: fetches those that are noted.  A peer's failure is only reported, and the
 * next pull tries again. */
MUST_CHECK bool last_posts_fetch(struct pull *pull, struct error *error);

#endif

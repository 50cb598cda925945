/* The posts of a closed group that bear the very date of the key update that ended their epoch.
 * Dates are rounded, so these are the last ones before a removal.  A node lists the update ahead of
 * them, and the public pull refuses them as a node would.  It must do so for a member too, who
 * therefore fetches them again, aside and on a connection of its own. */
#ifndef UNSEEN_PULL_LAST_POSTS_H
#define UNSEEN_PULL_LAST_POSTS_H

#include "pull/pull.h"

/* For the public half, before what it stored is searched for envelopes: notes such posts. */
MUST_CHECK bool last_posts_note(struct pull *pull, struct error *error);

/* For the private half: fetches those that are noted.  A peer's failure is only reported, and the
 * next pull tries again. */
MUST_CHECK bool last_posts_fetch(struct pull *pull, struct error *error);

#endif

/* The posts of a closed group that bear the very date of the key update that ended their epoch.
 * Dates are rounded, so these are the last ones before a removal.  A node lists the update ahead of
 * them, and the public pull refuses them as a node would.  It must do so for a member too, who
 * therefore fetches them again, aside and on a connection of its own. */
#ifndef UNSEEN_PULL_LAST_POSTS_H
#define UNSEEN_PULL_LAST_POSTS_H

#include "pull/pull.h"

/* Call it after the public pull, and before what that stored is searched for envelopes.  It fails
 * only for the spool; a peer's failure is reported. */
MUST_CHECK bool last_posts_fetch(struct pull *pull, struct error *error);

#endif

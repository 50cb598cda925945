/* The References of an article as served.  A reader that caches articles has threaded a post under
 * the ID of its first version, and a new reader knows only that of the newest.  So a reference to
 * an edited post becomes both, and an edit refers to its own first version.  A chat line that
 * answers nothing refers to the first line of its run, so that a chat reads as one thread. */
#ifndef UNSEEN_RENDER_REFERENCES_H
#define UNSEEN_RENDER_REFERENCES_H

#include "render/view.h"

/* Remembers the IDs of posts that were never edited, which most are.  Zeroed, it is empty; free its
 * ids. */
struct references_cache {
    struct msgid_text *ids;
};

/* Fills out, which is empty.  Of very many, it takes the first and the last ones. */
void references_add(struct buf *out, struct references_cache *cache, const struct view *view);

#endif

/* What a viewer is told about hiding and warnings. */
#ifndef UNSEEN_RENDER_HIDDEN_TEXT_H
#define UNSEEN_RENDER_HIDDEN_TEXT_H

#include "render/view.h"

/* Adds a clean sentence, between `before` and `after`, for each cause that hides the post.  It
 * names the issuer and the reason. */
void hidden_text_add_causes(struct buf *out, const struct view *view, const char *before,
                            const char *after);

/* The same for each source of the warnings that cover it. */
void hidden_text_add_warnings(struct buf *out, const struct view *view, const char *before,
                              const char *after);

/* Adds the lines of "About this group" that say how much is hidden there, and by whom.  Counting
 * reads the group's whole overview.  The lines are as long without it, and then say 0, so it can be
 * left out where only their size is needed. */
void hidden_text_add_counts(struct buf *out, const struct view *about, bool counts);

#endif

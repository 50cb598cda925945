/* Who of those that the user follows has shared a post.  It names them and gives no count (UN-RFC
 * 0060 section 5.4). */
#ifndef UNSEEN_RENDER_SHARERS_H
#define UNSEEN_RENDER_SHARERS_H

#include "render/author.h"

/* Adds the lines of the footer, if the view's post has such shares that its viewer is shown. */
void sharers_add_footer(struct buf *out, struct author_cache *authors, const struct view *view);

#endif

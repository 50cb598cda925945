/* The footer's lines on where an article comes from, what it links to and why it is pinned.  Each
 * call adds none or some, clean and with CRLF. */
#ifndef UNSEEN_RENDER_REMARKS_H
#define UNSEEN_RENDER_REMARKS_H

#include "render/view.h"

/* The Origin headers of an imported post (UN-RFC 0049 section 5.1), as the claim that they are. */
void remarks_add_origin(struct buf *out, const struct article *article);

/* Its Link-Card, unless UN-RFC 0059 section 4.2 says to ignore that. */
void remarks_add_link_card(struct buf *out, const struct article *article);

/* The note of the pin that pins the view's article. */
void remarks_add_pin_note(struct buf *out, const struct view *view);

#endif

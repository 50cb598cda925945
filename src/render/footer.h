/* The lines below an article's text.  Each call adds none or some, clean and with CRLF. */
#ifndef UNSEEN_RENDER_FOOTER_H
#define UNSEEN_RENDER_FOOTER_H

#include "render/author.h"
#include "render/rendering.h"
#include "render/view.h"

/* One for each key, over all versions of the post; the commonest first. */
void footer_add_reactions(struct buf *out, const struct view *view);

/* For a private message: its reaction, whom it went to, and where an answer would go. */
void footer_add_mail(struct buf *out, const struct view *view);

/* If the loaded article is a share (UN-RFC 0060): its target as held, or why that cannot be shown.
 * *title is given the target's subject or first words, not cleaned. */
void footer_add_share(struct buf *out, struct buf *title, struct rendering *rendering,
                      const struct view *view);

/* Who of those that the user follows has shared the post, as far as the viewer is shown their
 * shares.  It names them and gives no count (UN-RFC 0060 section 5.4). */
void footer_add_sharers(struct buf *out, struct author_cache *authors, const struct view *view);

/* For a post in local.queue: its group, and how to decide. */
void footer_add_submission(struct buf *out, const struct view *view);

/* The Origin headers of an imported post (UN-RFC 0049 section 5.1), as the claim that they are. */
void footer_add_origin(struct buf *out, const struct article *article);

/* Its Link-Card, unless UN-RFC 0059 section 4.2 says to ignore that. */
void footer_add_link_card(struct buf *out, const struct article *article);

/* The note of the pin that pins the view's article. */
void footer_add_pin_note(struct buf *out, const struct view *view);

#endif

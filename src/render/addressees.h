/* To whom a private message went.  Each recipient gets a message of their own, so the network has
 * no list of them.  We put one in the inner article, as "To: FINGERPRINT@unseenet.invalid, ...". It
 * is only the sender's word, and other clients ignore it. */
#ifndef UNSEEN_RENDER_ADDRESSEES_H
#define UNSEEN_RENDER_ADDRESSEES_H

#include "base/limits.h"
#include "render/rendering.h"
#include "render/view.h"

struct addressees {
    struct fingerprint items[LIMIT_RECIPIENTS];
    size_t count;
};

/* Adds one, unless it is there already or there is no room. */
void addressees_add(struct addressees *list, struct span fingerprint);

/* Those whom a message's To and Cc name, or else the owner of the inbox that it went to. */
struct addressees addressees_of(const struct article *message);

/* Sets or removes the To of a draft.  It needs none if the list has only its own recipient. */
void addressees_set(struct buf *draft, const struct addressees *list);

/* For a private message: fills To and Bcc, and adds to the footer how to answer all. */
void addressees_render(struct rendering *rendering, struct buf *footer, const struct style *style,
                       const struct view *view);

#endif

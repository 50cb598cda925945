/* Emoji as reactions use them (UN-RFC 0048 section 3.2).  U+FE0F never matters. */
#ifndef UNSEEN_ARTICLE_EMOJI_H
#define UNSEEN_ARTICLE_EMOJI_H

#include "base/span.h"

/* Whether text is exactly one emoji. */
bool emoji_is_one(struct span text);

bool emoji_equal(struct span a, struct span b);

#endif

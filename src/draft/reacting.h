/* What giving a reaction and taking one back share. */
#ifndef UNSEEN_DRAFT_REACTING_H
#define UNSEEN_DRAFT_REACTING_H

#include "draft/compose.h"

/* The emoji, if the user's own text in a follow-up to a post is prefix and then one emoji, or its
 * shortcode such as ":+1:".  Else absent. */
struct span reacting_emoji(const struct composition *c, const char *prefix);

#endif

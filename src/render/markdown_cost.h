/* md4c 0.4 takes quadratic time over some texts before it calls us at all, and anybody can post
 * one.  This finds them in one pass. */
#ifndef UNSEEN_RENDER_MARKDOWN_COST_H
#define UNSEEN_RENDER_MARKDOWN_COST_H

#include "base/span.h"

/* Whether lines have blocks nested far deeper than max_depth, or a paragraph with thousands of
 * brackets. */
bool markdown_cost_is_too_high(struct span lines, size_t max_depth);

#endif

/* Emoji by name, such as ":tada:" (UN-RFC 0031 section 5.2). */
#ifndef UNSEEN_RENDER_SHORTCODES_H
#define UNSEEN_RENDER_SHORTCODES_H

#include "base/span.h"

/* If *text starts with a known shortcode, takes it and returns its emoji.  Else NULL. */
const char *shortcodes_take(struct span *text);

#endif

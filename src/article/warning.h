/* Content warnings (UN-RFC 0052 section 4): the six tags that a reader may want to be warned of.
 * A set of them is an unsigned with the bit 1 << index for each. */
#ifndef UNSEEN_ARTICLE_WARNING_H
#define UNSEEN_ARTICLE_WARNING_H

#include "base/buf.h"

#include <jansson.h>

enum { WARNING_COUNT = 6, WARNING_ALL = (1 << WARNING_COUNT) - 1 };

/* The set that has just this word, in any case; empty if it is no warning. */
unsigned warning_of(struct span word);

/* The warnings among tags with commas between, and among an array of tags. */
unsigned warning_in_list(struct span tags);
unsigned warning_in_array(const json_t *tags);

/* Adds the words, with ", " between. */
void warning_add_words(struct buf *out, unsigned set);

#endif

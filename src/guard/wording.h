/* The words of which newsreaders and mail programs make an attribution, in their usual languages.
 * Any other word is taken for the user's own, so a language that is missing here loses no text. */
#ifndef UNSEEN_GUARD_WORDING_H
#define UNSEEN_GUARD_WORDING_H

#include "base/span.h"

struct wording {
    size_t stock, own; /* numbers of words.  A number, an emoji, "!" and "?" are own words */
    bool says_wrote;
    bool has_year; /* a number of four digits */
};

struct wording wording_of(struct span line);

/* Moves the start and the end of a date in line outwards over any weekday, month or "PM". */
void wording_widen_date(struct span line, size_t *start, size_t *end);

#endif

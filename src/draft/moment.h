/* Finds a date and a time of day in a line of any language, by its numbers alone. */
#ifndef UNSEEN_DRAFT_MOMENT_H
#define UNSEEN_DRAFT_MOMENT_H

#include "base/span.h"

/* How well a line gives a known moment, in any time zone.  Each is better than the one before. */
enum moment_match {
    MOMENT_NONE,
    MOMENT_TIME,     /* its time of day, and no date */
    MOMENT_OTHER,    /* a whole date and a time, but not these, or in another calendar */
    MOMENT_DAY,      /* its time and its day of the month */
    MOMENT_DAY_YEAR, /* those and its year */
};

struct moment {
    enum moment_match match;
    size_t start, end; /* of the numbers in the line, with any "PM" and zone after them */
    bool says_utc;
};

/* The best match in line for the moment known. */
struct moment moment_find(struct span line, int64_t known);

#endif

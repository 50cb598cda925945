/* Finds a date and a time of day in a line of any language, by its numbers alone. */
#ifndef UNSEEN_GUARD_MOMENT_H
#define UNSEEN_GUARD_MOMENT_H

#include "guard/zone.h"

/* How well a line gives a known moment, in any time zone.  Each is better than the one before. */
enum moment_match {
    MOMENT_NONE,
    MOMENT_DATE,     /* no time, but a date that is not UTC's or has an offset after it */
    MOMENT_OTHER,    /* a whole date and a time, but not these */
    MOMENT_TIME,     /* its time of day, and no date */
    MOMENT_CALENDAR, /* its time of day and a whole date, perhaps in another calendar */
    MOMENT_DAY,      /* its time and its day of the month */
    MOMENT_DAY_YEAR, /* those and its year */
};

struct moment {
    enum moment_match match;
    size_t start, end;   /* of the numbers in the line, with any "PM" and zone after them */
    enum zone_said zone; /* ZONE_UTC only if the time may truly be UTC */
    bool dotted;         /* the time is written as a version number is too: 16.20 */
};

/* The best match in line for the moment known, which is 0 if none is. */
struct moment moment_find(struct span line, int64_t known);

#endif

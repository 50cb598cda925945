/* What pins and the closing of threads have in common (UN-RFC 0033 sections 3 and 4.2).  A marker
 * is a control article that sets or lifts something on a target, and may replace other markers. */
#ifndef UNSEEN_RULES_MARKERS_H
#define UNSEEN_RULES_MARKERS_H

#include "rules/trial.h"

struct marker {
    struct msgid id, target;
    int64_t date;
    bool sets;
    struct span replaced; /* the IDs of the markers that it names, end to end */
};

/* Zeroed, it is empty; free its items. */
struct markers {
    struct marker *items;
    size_t count;
};

/* Adds the value for a marker's relation. */
void markers_add_value(struct buf *value, const struct article *article);

/* The marker points into value. */
void markers_add(struct markers *markers, const struct msgid *id, int64_t date, struct span value);

/* For qsort.  Of two with one date, the lower Message-ID is the newer. */
int markers_newest_first(const void *a, const void *b);

/* Of one target's markers, newest first: the first that no other names. */
struct marker markers_deciding(const struct marker *markers, size_t count);

MUST_CHECK struct verdict markers_check_argument(const struct trial *trial);
MUST_CHECK struct verdict markers_check_note(const struct trial *trial);

/* Refuses it if Supersedes names a held marker of the same pair of verbs that has another target.
 */
MUST_CHECK struct verdict markers_check_replaced(const struct trial *trial);

#endif

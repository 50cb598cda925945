/* What pins and the closing of threads have in common (UN-RFC 0033 sections 3 and 4.2).  A marker
 * is a control article that sets or lifts something on a target, and may replace other markers.
 * spool/decisions.h knows which of them decides. */
#ifndef UNSEEN_RULES_MARKERS_H
#define UNSEEN_RULES_MARKERS_H

#include "rules/trial.h"
#include "spool/decisions.h"

MUST_CHECK struct verdict markers_check_argument(const struct trial *trial);
MUST_CHECK struct verdict markers_check_note(const struct trial *trial);

/* Refuses it if Supersedes names a held marker of the same pair of verbs that has another target.
 */
MUST_CHECK struct verdict markers_check_replaced(const struct trial *trial);

/* Records the stored marker on trial, as RELATION_PIN or RELATION_CLOSING. */
void markers_apply(struct trial *trial, enum relation_kind kind);

#endif

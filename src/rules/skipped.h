/* Articles in groups that the user does not keep.  None is stored, but the newest manifest of each
 * such group is noted in spool/known.h, so that the group can be found. */
#ifndef UNSEEN_RULES_SKIPPED_H
#define UNSEEN_RULES_SKIPPED_H

#include "rules/trial.h"

/* Refuses an article in such a group, with verdict.skipped set. */
MUST_CHECK struct verdict skipped_check(struct trial *trial);

/* Whether a recorded refusal has the detail that skipped_check gives. */
bool skipped_is_detail(struct span detail);

/* For an article that was skipped: notes a manifest, or the removal of a group. */
void skipped_note(const struct trial *trial);

#endif

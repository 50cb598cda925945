/* Articles in groups that the user does not keep.  None is stored, but each is judged all the same,
 * by its group's newest manifest in spool/known.h.  So the pull asks for the same manifests and
 * chains as it would if the group were kept, and a node cannot tell the difference.
 *
 * The copies of a council's manifests are the exception: they are stored, and counted as usual. */
#ifndef UNSEEN_RULES_SKIPPED_H
#define UNSEEN_RULES_SKIPPED_H

#include "rules/trial.h"

/* Refuses an article in such a group, with verdict.skipped set. */
MUST_CHECK struct verdict skipped_check(struct trial *trial);

/* Judges such an article with check.  It is deferred if it lacks a manifest or a chain, and refused
 * if it breaks a rule.  Otherwise the verdict is `skipped`, which skipped_check gave. */
MUST_CHECK struct verdict skipped_judge(struct trial *trial, struct verdict skipped,
                                        struct verdict (*check)(struct trial *trial));

#endif

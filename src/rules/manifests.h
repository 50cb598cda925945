/* Which manifests count, and which is current (UN-RFC 0004 section 4, UN-RFC 0029). */
#ifndef UNSEEN_RULES_MANIFESTS_H
#define UNSEEN_RULES_MANIFESTS_H

#include "rules/trial.h"

/* The current manifest, unless the group is key-bound and it has expired.  group may be NULL. */
const struct manifest *manifests_in_force(struct spool *spool, struct group *group, int64_t now);

MUST_CHECK struct verdict manifests_check(struct trial *trial);

/* Whether next takes the place of current, which may be NULL. */
bool manifests_supersedes(const struct manifest *next, const struct manifest *current);

/* Whether the manifest on trial becomes the "About this group" of a group that people read.
 * A council's is shown only once it counts. */
bool manifests_is_shown(const struct trial *trial);

/* Makes it the current one if it is the newest, and wakes what waited for the group. */
void manifests_apply(struct trial *trial);

/* Makes a held manifest of the trial's group the current one.  If its moderators differ, the
 * group's pins and closed threads must be decided again.  With few markers that is done at once.
 * With many it sets trial->undecided, and the caller of the rules must call manifests_decide_anew
 * before the session ends. */
void manifests_make_current(struct trial *trial, const struct manifest *manifest);
void manifests_decide_anew(struct spool *spool, struct group *group);

#endif

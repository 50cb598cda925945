/* Groups that a council owns (UN-RFC 0054).  Each member posts a copy of a manifest, and it counts
 * once a quorum has.  What counts depends on which copies have come, never on their order. */
#ifndef UNSEEN_RULES_COUNCILS_H
#define UNSEEN_RULES_COUNCILS_H

#include "rules/trial.h"

/* Whether the candidate is a well-formed copy of a council manifest. */
bool councils_is_copy(const struct candidate *candidate);

/* Passes any other manifest.  For a copy it sets trial->manifest to the manifest before it, so
 * that the later checks do not depend on how far the chain has got. */
MUST_CHECK struct verdict councils_check(struct trial *trial);

/* Counts the copy, and wakes what waited if the current manifest changes. */
void councils_apply(struct trial *trial);

/* Adds the hash of the manifest that a deferred copy waits for. */
void councils_add_lacked(struct buf *out, const struct article *copy);

/* Whether two manifests count after the group's current one, so that neither is applied. */
bool councils_disputed(struct spool *spool, struct group *group);

/* Adds the copies that count, or that may still come to count.  They never expire. */
void councils_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept);

#endif

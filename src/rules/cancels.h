/* Cancels, before or after their target (UN-RFC 0004 section 7). */
#ifndef UNSEEN_RULES_CANCELS_H
#define UNSEEN_RULES_CANCELS_H

#include "rules/trial.h"

MUST_CHECK struct verdict cancels_check(struct trial *trial);
void cancels_apply(struct trial *trial);

/* Refuses a post that was cancelled before it came. */
MUST_CHECK struct verdict cancels_check_target(struct trial *trial);

/* Whether a cancel held in the group is valid for a target by this author.  If the author is not
 * known yet, pass NULL, and any cancel counts. */
bool cancels_withdraw(struct spool *spool, struct group *group, const struct msgid *target,
                      const struct key *author);

#endif

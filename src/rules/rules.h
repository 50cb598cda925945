/* The order of the rules, which is the reference node's. */
#ifndef UNSEEN_RULES_RULES_H
#define UNSEEN_RULES_RULES_H

#include "rules/trial.h"

/* Judges an examined candidate in a writing session.  If it passes, it is stored, takes effect, and
 * wakes what waited for it.  Refusals and deferrals are for the caller to record. */
MUST_CHECK struct verdict rules_judge(struct trial *trial);

/* What the group would say to an article of any kind that is not signed yet, postage and ripening
 * aside.  The article needs its author and date set.  Changes nothing. */
MUST_CHECK struct verdict rules_preview(struct spool *spool, const struct policy *policy,
                                        int64_t now, const struct article *article);

/* Adds the Group ID, Message-ID or hash that a deferred article waits for. */
void rules_add_lacked(struct buf *out, const struct article *article, enum lack lack);

#endif

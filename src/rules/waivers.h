/* Restoring a leaf from its own export.  Each article in it was accepted once, in that order, but
 * what it was accepted on may have gone since: the post that it answers, the key update of its
 * epoch, or an earlier manifest.  Those rules are waived that can no longer be applied as they
 * were. Signature, date, and the leaf's own minimum of postage never are. */
#ifndef UNSEEN_RULES_WAIVERS_H
#define UNSEEN_RULES_WAIVERS_H

#include "rules/trial.h"

/* Runs check, and passes the article if it fails only a rule that trial->restoring waives. */
MUST_CHECK struct verdict waivers_check(struct trial *trial,
                                        struct verdict (*check)(struct trial *trial));

#endif

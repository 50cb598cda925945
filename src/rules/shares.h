/* Shares, plain or with a comment (UN-RFC 0060).  None waits for its target. */
#ifndef UNSEEN_RULES_SHARES_H
#define UNSEEN_RULES_SHARES_H

#include "rules/trial.h"

/* Both are for any post that is not encrypted, and pass over one that is no share. */
MUST_CHECK struct verdict shares_check(const struct trial *trial);
void shares_apply(struct trial *trial);

/* Whether a held article may be shared at all. */
MUST_CHECK struct verdict shares_check_target(struct spool *spool, const struct article *target);

/* Whether two versions of a post share the same, or nothing. */
bool shares_agree(const struct article *a, const struct article *b);

#endif

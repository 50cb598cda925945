/* An owner removes a group (UN-RFC 0013). */
#ifndef UNSEEN_RULES_REMOVAL_H
#define UNSEEN_RULES_REMOVAL_H

#include "rules/trial.h"

MUST_CHECK struct verdict removal_check(struct trial *trial);

/* Only marks the group.  Its articles may be many, so expiry takes them away. */
void removal_apply(struct trial *trial);

#endif

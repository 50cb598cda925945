/* Who owns a group: its founder, or the last to whom it was handed on (UN-RFC 0015). */
#ifndef UNSEEN_RULES_TRANSFERS_H
#define UNSEEN_RULES_TRANSFERS_H

#include "article/manifest.h"

/* Whether a manifest that has an owner is that owner's, and proves the group to be so too. */
MUST_CHECK struct verdict transfers_check(const struct article *article,
                                          const struct manifest *manifest);

#endif

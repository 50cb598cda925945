/* Who owns a group: its founder, or the last to whom it was handed on (UN-RFC 0015). */
#ifndef UNSEEN_RULES_TRANSFERS_H
#define UNSEEN_RULES_TRANSFERS_H

#include "article/manifest.h"

/* For a manifest with an owner: checks that the owner has signed it, and founded the group or was
 * handed it. */
MUST_CHECK struct verdict transfers_check(const struct article *article,
                                          const struct manifest *manifest);

#endif

/* Decides on the drafts of a restored backup (outbox/restored.h), so that none is sent twice.
 *
 * A public draft waits for a pull, which brings back what the user has posted since the backup.  If
 * the draft's article is among that, it is done.  If no article there can have come from it, it is
 * sent.  In any other case it is set aside for the user.  So is a letter, which leaves no trace
 * that the leaf could fetch. */
#ifndef UNSEEN_PUSH_RESENDING_H
#define UNSEEN_PUSH_RESENDING_H

#include "base/map.h"
#include "config/config.h"
#include "draft/result.h"

#include <stdint.h>

/* Zeroed, it lets every draft be sent.  Both calls need the run lock "push". */
struct resending {
    struct map findings; /* by draft number */
};

/* Looks at each listed draft, and takes off the list those that are decided.  Call it before any
 * draft is sent, and again afterwards. */
MUST_CHECK bool resending_review(struct resending *resending, const struct config *config,
                                 struct error *error);

/* SEND_OK if the draft may be sent, SEND_NEEDLESS if it has been, or else what is to happen. */
MUST_CHECK enum send_result resending_check(const struct resending *resending, uint32_t draft,
                                            struct error *error);

void resending_free(struct resending *resending);

#endif

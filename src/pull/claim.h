/* From when a peer is asked for articles, and the cursor's claim once all of them are handled.
 * Doubt costs a longer listing, never an article. */
#ifndef UNSEEN_PULL_CLAIM_H
#define UNSEEN_PULL_CLAIM_H

#include "pull/visit.h"

struct claim {
    int64_t since;             /* for NEWNEWS */
    struct cursor_entry entry; /* what may be claimed afterwards, under the token in use */
};

/* Both fail the visit when they fail. */
bool claim_plan(struct claim *claim, struct visit *visit);
bool claim_make(struct claim *claim, struct visit *visit);

#endif

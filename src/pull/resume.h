/* From when a peer is asked for articles, and where its cursor moves once all are handled.  When in
 * doubt it lists further back, so that no article is missed. */
#ifndef UNSEEN_PULL_RESUME_H
#define UNSEEN_PULL_RESUME_H

#include "pull/visit.h"

struct resume_plan {
    int64_t since;             /* for NEWNEWS */
    struct cursor_entry entry; /* the new cursor; its token is renewed before it is saved */
};

/* Both fail the visit when they fail. */
MUST_CHECK bool resume_make_plan(struct resume_plan *plan, struct visit *visit);
bool resume_move_cursor(struct resume_plan *plan, struct visit *visit);

#endif

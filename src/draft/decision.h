/* A moderator's decision on a submission, as a draft of kind_decision.  Its Action is "approve" or
 * "reject" and the ID of the private message that encloses the post.  Its body is for the author.
 */
#ifndef UNSEEN_DRAFT_DECISION_H
#define UNSEEN_DRAFT_DECISION_H

#include "private/submission.h"

/* Adds that draft, or fails with EX_DATAERR if no such post waits for the user. */
MUST_CHECK bool decision_add_draft(struct buf *draft, struct spool *spool,
                                   const struct reading_key *key, const struct key *user,
                                   const struct msgid *post, bool approves, struct span note,
                                   struct error *error);

#endif

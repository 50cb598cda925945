/* A moderator turns down a submission by a private message, which only its subject tells from any
 * other.  The user gets a notice that points to the message, and repeats nothing of it. */
#ifndef UNSEEN_PRIVATE_REJECTIONS_H
#define UNSEEN_PRIVATE_REJECTIONS_H

#include "crypto/key.h"
#include "outbox/notices.h"

bool rejections_is_subject(struct span subject);

/* For a message whose sender is proven, in a writing session.  It leaves the notice if a submission
 * of that subject went to that sender. */
void rejections_tell(struct spool *spool, const struct msgid *message, const struct key *sender,
                     struct span subject);

#endif

/* A post to a moderated group goes sealed to its moderators' inboxes (UN-RFC 0009, section 3). */
#ifndef UNSEEN_PUSH_SUBMIT_H
#define UNSEEN_PUSH_SUBMIT_H

#include "article/group_id.h"
#include "base/limits.h"
#include "push/sender.h"

struct inboxes {
    struct group_id ids[LIMIT_SUBMISSION_INBOXES];
    size_t count;
};

/* The inbox that the manifest names, else those of the owner and the moderators. */
void submit_find_inboxes(const struct manifest *manifest, struct inboxes *inboxes);

/* Sends the job's signed and stamped article to each inbox that has not had it.  SEND_OK once that
 * is done, if at least one took it. */
MUST_CHECK enum send_result submit_article(struct job *job, const struct inboxes *inboxes,
                                           struct error *error);

#endif

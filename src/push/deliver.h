/* From one draft to an article that the peer holds. */
#ifndef UNSEEN_PUSH_DELIVER_H
#define UNSEEN_PUSH_DELIVER_H

#include "push/sender.h"

/* Set the job's sender, item and letter.  After success the draft is for the caller to remove;
 * after a failure, see sender.h, its letter is for the caller to save. */
bool deliver_draft(struct job *job, struct error *error);

#endif

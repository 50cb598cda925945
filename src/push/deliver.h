/* Sends one draft: makes its article, and offers that to the peer. */
#ifndef UNSEEN_PUSH_DELIVER_H
#define UNSEEN_PUSH_DELIVER_H

#include "push/sender.h"

/* Set the job's sender, item and queued.  After SEND_OK the draft is for the caller to remove, and
 * otherwise to save. */
MUST_CHECK enum send_result deliver_draft(struct job *job, struct error *error);

#endif

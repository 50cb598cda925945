/* The files of an article that is on its way (UN-RFC 0027 section 6.2).  A node may answer 245 to a
 * file and 240 to its article and still not keep the file, so we go by its policy before, and ask
 * for the file after.  Each call does nothing for an article without files. */
#ifndef UNSEEN_PUSH_UPLOAD_H
#define UNSEEN_PUSH_UPLOAD_H

#include "push/sender.h"

/* The postage that the files of a signed article add. */
int upload_extra_bits(struct span raw);

/* Refuses the article if the peer says that it would not keep its files. */
MUST_CHECK enum send_result upload_check_policy(struct sender *sender, struct span raw,
                                                struct error *error);

/* Fetches a file that the article needs from the peer, which must be connected. */
MUST_CHECK enum send_result upload_fetch(struct upstream *upstream, const struct blob *blob,
                                         struct buf *octets, struct error *error);

/* Sends the files.  The article must follow on the same connection. */
MUST_CHECK enum send_result upload_stage(struct sender *sender, struct span raw,
                                         struct error *error);

/* For an article that the peer has taken: counts in job->files_lost the files that it lacks. */
MUST_CHECK enum send_result upload_confirm(struct job *job, struct span raw, struct error *error);

#endif

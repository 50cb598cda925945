/* A post that has been sent to the user for approval (UN-RFC 0009 section 3).  It comes enclosed in
 * a private message, whose sender and subject prove nothing about it. */
#ifndef UNSEEN_PRIVATE_SUBMISSION_H
#define UNSEEN_PRIVATE_SUBMISSION_H

#include "private/mailbox.h"

#define SUBMISSION_GROUP "local.queue"

/* Zeroed, it is empty.  After any call that loads one, call submission_release. */
struct submission {
    struct mail mail;
    struct held message;
    struct article post; /* in the message's body; its signature has been checked */
};

void submission_release(struct submission *submission);

/* Replaces *submission by what a message encloses.  False unless that is a signed post. */
MUST_CHECK bool submission_load(struct spool *spool, const struct reading_key *key,
                                const struct msgid *message, struct submission *submission);

/* Replaces it by the next, in the order of arrival.  Start from zeros. */
MUST_CHECK bool submission_next(struct spool *spool, const struct reading_key *key,
                                struct submission *submission);

/* Finds the submission of a post.  Of several it takes the author's own, since only that vouches
 * for files. */
MUST_CHECK bool submission_find(struct spool *spool, const struct reading_key *key,
                                const struct msgid *post, struct submission *submission);

bool submission_is_from_author(const struct submission *submission);

/* NULL if the submission waits for this user's decision.  Otherwise the reason why not, as a string
 * constant.  It calls groups_trim. */
const char *submission_obstacle(struct spool *spool, const struct submission *submission,
                                const struct key *user);

/* Makes *shown the post as it would appear.  Its files are the encrypted ones of the message. */
void submission_show(const struct submission *submission, struct held *shown);

#endif

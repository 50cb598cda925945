/* Which submissions enclose which post, so that deciding on one does not open all the others, and
 * so that those of a post that has appeared can be deleted with no key at hand.
 *
 * The index goes by the Message-ID that an enclosure claims, and checks no signature. */
#ifndef UNSEEN_PRIVATE_SUBMISSION_INDEX_H
#define UNSEEN_PRIVATE_SUBMISSION_INDEX_H

#include "private/mailbox.h"

/* The messages that may be submissions of the post.  Free the items. */
struct msgid_list submission_index_find(struct spool *spool, const struct reading_key *key,
                                        const struct msgid *post);

/* The rest run in sessions of their own. */

/* Adds the submissions that have been opened since the last time. */
MUST_CHECK bool submission_index_update(const char *state_dir, const struct reading_key *key,
                                        struct error *error);

/* Deletes the submissions of a post that the user has decided on. */
MUST_CHECK bool submission_index_settle(const char *state_dir, const struct reading_key *key,
                                        const struct msgid *post, struct error *error);

/* Deletes the submissions of posts that have appeared, as after another moderator's approval.  One
 * that a draft decides on is left to that draft, whose note to the author needs it. */
MUST_CHECK bool submission_index_drop_approved(const char *state_dir, struct error *error);

#endif

/* Who may comment on the threads of a channel, and for how long any thread takes replies: its
 * deadline, and the markers that close and open it (UN-RFC 0030). */
#ifndef UNSEEN_RULES_COMMENTS_H
#define UNSEEN_RULES_COMMENTS_H

#include "rules/trial.h"

/* For a post in a channel that takes comments, by someone who may not start a thread. */
MUST_CHECK struct verdict comments_check(const struct trial *trial);

/* For any post: a root's Comment-Days, and outside channels whether a reply's thread is open. */
MUST_CHECK struct verdict comments_check_thread(struct trial *trial);

/* Call it while the versions that the post replaces are still held. */
void comments_apply(struct trial *trial);

/* Whether the group's time for comments on this root had run out before the article on trial. */
bool comments_have_closed(const struct trial *trial, const struct entry *root);

MUST_CHECK struct verdict comments_check_marker(struct trial *trial);
void comments_apply_marker(struct trial *trial);

#endif

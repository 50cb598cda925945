/* Comments on the threads of a channel (UN-RFC 0030). */
#ifndef UNSEEN_RULES_COMMENTS_H
#define UNSEEN_RULES_COMMENTS_H

#include "rules/trial.h"

/* For a post in a channel that takes comments, by someone who may not start a thread. */
struct verdict comments_check(const struct trial *trial);

/* Whether the article on trial comes too long after this root. */
bool comments_have_closed(const struct trial *trial, const struct entry *root);

#endif

/* A reply to the user in a closed group also gets a number in local.mail, by a notice that has only
 * its ID.  So its text stays in one place, and goes when it is cancelled. */
#ifndef UNSEEN_PRIVATE_POINTER_H
#define UNSEEN_PRIVATE_POINTER_H

#include "identity/reading_key.h"
#include "spool/articles.h"

void pointer_add(struct spool *spool, const struct reading_key *key, const struct article *post);

/* False unless the opened message is such a notice. */
MUST_CHECK bool pointer_read(const struct article *message, struct msgid *post);

#endif

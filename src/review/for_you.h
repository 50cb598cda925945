/* Which articles belong in local.replies. */
#ifndef UNSEEN_REVIEW_FOR_YOU_H
#define UNSEEN_REVIEW_FOR_YOU_H

#include "people/names.h"

/* Adds the words by which others can mention a key, each with a space after it: its fingerprint,
 * the ending that the reader shows after its name, and its certified names.  The name in From is
 * left out, since anyone may claim it. */
void for_you_add_handles(struct buf *out, const struct names *names, const struct key *user);

/* Whether another's post follows one of the user's in its thread, shares one, or has one of the
 * handles in its subject or in a line that is not quoted. */
bool for_you_is(struct spool *spool, const struct article *article, const struct key *user,
                struct span handles);

#endif

/* An article that we have served may come back inside a post, as an attached file or in the text.
 * It is known by its From or its Path. */
#ifndef UNSEEN_GUARD_FORWARDED_H
#define UNSEEN_GUARD_FORWARDED_H

#include "base/buf.h"
#include "crypto/key.h"

/* Whether text holds such an article. */
bool forwarded_is_served(struct span text);

/* Takes out of each what was meant for the user alone: the user's address and names for contacts,
 * our marks, footers and article numbers, and any local time that the reader has added.  user is
 * the fingerprint that stands in for the address.  Any other text stays as it is. */
void forwarded_undo(struct buf *text, const char *user);

#endif

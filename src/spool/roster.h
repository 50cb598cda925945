/* Who has been given each epoch of the user's own closed groups.  An envelope names its member only
 * by a tag, and grants expire, so the tags are kept for good, each with its key once that is known.
 */
#ifndef UNSEEN_SPOOL_ROSTER_H
#define UNSEEN_SPOOL_ROSTER_H

#include "crypto/key.h"
#include "spool/spool.h"

/* key may be NULL, which leaves one that is known. */
void roster_add(struct spool *spool, struct span group, uint64_t epoch, struct span tag,
                const struct key *key);

/* Calls visit for each tag of the group, by rising epoch.  key is NULL where it is not known. */
typedef void roster_visitor(void *context, uint64_t epoch, struct span tag, const struct key *key);
void roster_walk(struct spool *spool, struct span group, roster_visitor *visit, void *context);

#endif

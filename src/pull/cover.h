/* Hides the keys that the user cares about among others.  The others are the keys whose
 * fingerprints start alike.  That choice is the same each time, so a node learns nothing by
 * comparing requests. */
#ifndef UNSEEN_PULL_COVER_H
#define UNSEEN_PULL_COVER_H

#include "spool/groups.h"

/* Zeroed, it is empty.  Free its items. */
struct fingerprints {
    struct fingerprint *items;
    size_t count;
};

void fingerprints_add(struct fingerprints *list, struct span fingerprint);

/* Unless keys is empty, adds at most `most` others, of those that have a held group of that name,
 * such as "ripe".  The result is sorted and has no key twice. */
void cover_widen(struct fingerprints *keys, struct spool *spool, const char *name, size_t most);

#endif

/* The user's own posts are served with the user's real address (outbox/aliases.h), and readers
 * quote it.  That is our doing, so we undo it.  An address that the user has typed stays. */
#ifndef UNSEEN_GUARD_OWN_ADDRESS_H
#define UNSEEN_GUARD_OWN_ADDRESS_H

#include "base/buf.h"
#include "outbox/aliases.h"

struct own_address {
    const struct aliases *aliases;
    const char *stand_in;
    bool answers_own_post;
    struct span parent; /* the text of that post */
};

/* Replaces each alias, in any letter case, where a reader has put it: beside the name that we
 * served, in an attribution, or in the subject of a forward.  Says whether it did. */
bool own_address_hide(struct buf *text, const struct own_address *own);

#endif

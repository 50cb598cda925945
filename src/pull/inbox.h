/* Fetching the user's private messages from one peer.  Asking for inbox@<fingerprint> tells a node
 * who we are, so it is done on a connection of its own, without the node key or any other group. */
#ifndef UNSEEN_PULL_INBOX_H
#define UNSEEN_PULL_INBOX_H

#include "peer/peer.h"
#include "private/mailbox.h"

/* Set the first four and zero the rest. */
struct inbox_visit {
    const char *state_dir;
    const struct config_peer *node;
    const struct key *owner;
    bool full; /* list all that the peer holds, not only what is new */

    uint64_t stored;
    bool has_answered;                /* whether it holds the inbox's manifest */
    struct mailbox_manifest manifest; /* zeros if it does not */
};

/* Stores new messages, still sealed.  What was stored before a failure stays. */
MUST_CHECK bool inbox_fetch(struct inbox_visit *visit, struct error *error);

#endif

/* What a peer lists with NEWNEWS, and the state of the feeds that we follow. */
#ifndef UNSEEN_PULL_LISTING_H
#define UNSEEN_PULL_LISTING_H

#include "article/msgid.h"
#include "peer/peer.h"

struct listing {
    struct msgid_list ids; /* each once, where it was first listed */
    uint64_t repeats, junk;
};

/* Replaces the listing with the whole of a new one, or fails.  Free ids.items either way. */
bool listing_get(struct listing *listing, struct peer *peer, const char *wildmat, int64_t since);

#endif

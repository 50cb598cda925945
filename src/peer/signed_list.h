/* Node lists that were posted to a channel (UN-RFC 0010), or to the one that a council keeps in
 * its place (UN-RFC 0020). */
#ifndef UNSEEN_PEER_SIGNED_LIST_H
#define UNSEEN_PEER_SIGNED_LIST_H

#include "peer/node_list.h"
#include "spool/list_channel.h"

struct signed_list {
    struct node_list list; /* empty until there is one */
    struct group_id group;
    int64_t date;
    int64_t serial; /* the highest seen of that group's manifest */
};

/* The groups of the node list: see list_channel_follow. */
struct list_groups signed_list_groups(struct spool *spool, const char *pinned);

/* A new wildmat that also matches these groups.  Every peer is asked for them and they are kept,
 * whatever the settings say (UN-RFC 0055, section 4).  Free it. */
MUST_CHECK char *signed_list_widen(const struct list_groups *groups, const char *wildmat);

/* Moves *best on to the newest valid list in the spool.  It never steps back: to an older list, to
 * an older manifest's posters, or from the council's list to the pinned channel's. */
void signed_list_update(struct spool *spool, const struct list_groups *groups,
                        struct signed_list *best);

#endif

/* The peers that a run talks to, whether they are configured or chosen from a node list. */
#ifndef UNSEEN_PEER_PEER_LIST_H
#define UNSEEN_PEER_PEER_LIST_H

#include "config/config.h"

/* Zeroed, it is empty.  It owns each peer's name and groups, which stay where they are while the
 * list grows. */
struct peer_list {
    struct config_peer *items;
    size_t count;
};

/* Adds a copy. */
void peer_list_add(struct peer_list *list, const struct config_peer *peer);

/* Leaves it empty. */
void peer_list_free(struct peer_list *list);

#endif

/* Who governs a group's name (UN-RFC 0018).  The root list says of each top name, such as "dk",
 * whether it is free, reserved or governed.  A governed hierarchy's maintainer posts a list of its
 * own, which endorses groups, blocks keys, and may hand names further down to other maintainers. */
#ifndef UNSEEN_PEOPLE_HIERARCHY_H
#define UNSEEN_PEOPLE_HIERARCHY_H

#include "base/map.h"
#include "spool/groups.h"

/* The lists that have been read in one session.  Set the first two and zero the rest. */
struct hierarchies {
    struct spool *spool;
    const char *root_group; /* the setting root_list_group */

    json_t *root;
    struct map lists;
};

void hierarchy_free(struct hierarchies *hierarchies);

enum hierarchy_policy { HIERARCHY_FREE, HIERARCHY_GOVERNED, HIERARCHY_RESERVED };

/* A top hierarchy and the four below it that a reader follows. */
enum { HIERARCHY_MOST_LEVELS = 5 };

struct hierarchy_level {
    struct span name;
    struct key maintainer;
    struct group_id channel; /* where the list is posted */
    const json_t *list;      /* NULL while the spool has no valid one */
};

/* It points into the hierarchies, and into the Group ID that it was made for. */
struct hierarchy_path {
    enum hierarchy_policy policy; /* of the deepest hierarchy that has the name */
    struct span name;             /* of that hierarchy */

    /* The governed hierarchies above the name, from the top down.  Only the last may lack a list.
     */
    struct hierarchy_level levels[HIERARCHY_MOST_LEVELS];
    size_t count;
};

/* Until the spool has a root list, this goes by the names that the project's first one reserved. */
struct hierarchy_path hierarchy_find(struct hierarchies *hierarchies, struct span group_id);

/* Whether the group's name is governed, and the list gives it to this group and to no other. */
bool hierarchy_endorses(const struct hierarchy_path *path, struct span group_id);

/* Visits the keys that a level blocks at that time.  The reason is not cleaned, and lasts as long
 * as the hierarchies. */
typedef void hierarchy_block_visitor(void *context, const struct key *key, struct span reason);
void hierarchy_walk_blocks(const struct hierarchy_level *level, int64_t now,
                           hierarchy_block_visitor *visit, void *context);

/* Whether the lists are read from that group, as far as the spool knows them. */
bool hierarchy_is_list_channel(struct spool *spool, const char *root_group, struct span group);

#endif

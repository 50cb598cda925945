/* How far a group's name can be relied on (UN-RFC 0018 section 8.1).  Anyone can make a group of
 * any name, and only the fingerprint tells two apart. */
#ifndef UNSEEN_PEOPLE_STANDING_H
#define UNSEEN_PEOPLE_STANDING_H

#include "people/hierarchy.h"

enum name_standing {
    NAME_FREE,     /* nobody governs it, and no other known group has it */
    NAME_ENDORSED, /* its hierarchy's maintainer gives it to this group */
    NAME_SHARED,   /* nobody governs it, and another known group has it too */
    NAME_RESERVED, /* for another network, or for a maintainer who has not given it to this group */
};

/* Unless sentence is NULL, it gets what people should know, which is nothing for a free name. */
enum name_standing standing_of(struct hierarchies *hierarchies, struct span group_id,
                               struct buf *sentence);

/* "free", "endorsed", "shared" or "reserved" */
const char *standing_word(enum name_standing standing);

/* Adds "[shared name] " or "[reserved name] ", to stand before a title; else nothing. */
void standing_add_warning(struct buf *out, enum name_standing standing);

#endif

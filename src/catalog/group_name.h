/* GROUP as users type it, in any letter case:
 *
 *     dk.snak@4zq4vn4xdl6nnbnc   the Group ID, also with "." for "@" or as an unseenet: address
 *     dk.snak@4zq4               with at least four characters of the fingerprint
 *     dk.snak                    the name alone
 *
 * The last two must fit just one group, and may have the "!" by which posts refer to groups.  A
 * name alone that starts with "local." is the leaf's own (render/local.h), and never found here. */
#ifndef UNSEEN_CATALOG_GROUP_NAME_H
#define UNSEEN_CATALOG_GROUP_NAME_H

#include "spool/groups.h"

/* Which groups a name may mean. */
enum group_scope {
    GROUPS_OFFERED,       /* those that people read (render/access.h) */
    GROUPS_HELD,          /* all that have a manifest in the spool */
    GROUPS_KNOWN,         /* also those that are not kept (spool/known.h) */
    GROUPS_OFFERED_FIRST, /* the same, but a name that fits one offered group means that one */
};

/* Says how many groups fit, counting only to five.  If that is 1 it sets *id, and else EX_DATAERR
 * with any candidates in the text. */
MUST_CHECK size_t group_name_resolve(struct spool *spool, struct span typed, enum group_scope scope,
                                     struct group_id *id, struct error *error);

/* The one offered group that fits, or NULL. */
struct group *group_name_find(struct spool *spool, struct span typed);

#endif

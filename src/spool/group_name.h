/* GROUP as users type it, in any letter case: a Group ID, the same with "." for "@", or the name
 * before "@" if only one group has it. */
#ifndef UNSEEN_SPOOL_GROUP_NAME_H
#define UNSEEN_SPOOL_GROUP_NAME_H

#include "spool/groups.h"

/* Which groups a name may mean, such as those that readers are offered. */
typedef bool group_name_filter(struct spool *spool, struct group *group);

/* The group that typed means, among those that pass eligible; with NULL, among all that have a
 * manifest.  Otherwise NULL and EX_DATAERR, with the candidates in the text if there are several.
 */
MUST_CHECK struct group *group_name_find(struct spool *spool, struct span typed,
                                         group_name_filter *eligible, struct error *error);

/* Whether several such groups go by that name. */
bool group_name_is_ambiguous(struct spool *spool, struct span typed, group_name_filter *eligible);

/* The same among the groups that have a manifest and those of spool/known.h.  Says how many were
 * found, counting only to five.  *id is set if that is 1, and else the error. */
MUST_CHECK size_t group_name_find_known(struct spool *spool, struct span typed, struct group_id *id,
                                        struct error *error);

/* Reads the two forms that need no spool, for a group that need not be held. */
MUST_CHECK bool group_name_parse(struct span typed, struct group_id *id);

#endif

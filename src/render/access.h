/* Which groups a newsreader is offered, and what its user may do in them. */
#ifndef UNSEEN_RENDER_ACCESS_H
#define UNSEEN_RENDER_ACCESS_H

#include "spool/groups.h"

/* Whether people read the group: it has a manifest, and is not one that only programs use.  group
 * may be NULL. */
bool access_is_listed(struct spool *spool, struct group *group);

/* As groups_next, but passes over the key-bound groups that only programs use, such as ripe@.  It
 * parses no manifest, so ask access_is_listed too. */
struct group *access_next(struct spool *spool, const char *after);

/* As in LIST: 'y' if user may post or at least comment, 'm' if a moderator decides, else 'n'.  user
 * is NULL while there is no key. */
char access_status(struct spool *spool, struct group *group, const struct key *user, int64_t now);

#endif

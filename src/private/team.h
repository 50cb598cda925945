/* A letter that one of a team inbox's readers has written on its behalf (UN-RFC 0047 section 8). */
#ifndef UNSEEN_PRIVATE_TEAM_H
#define UNSEEN_PRIVATE_TEAM_H

#include "article/article.h"
#include "article/group_id.h"
#include "spool/spool.h"

struct team {
    struct group_id inbox;
    char name[4 * 64 + 1]; /* its team_name, not cleaned; or else the inbox's name */
};

/* True if an opened letter names a team, and the manifest that the spool has of that inbox lists
 * the letter's sender among its readers. */
MUST_CHECK bool team_find(struct spool *spool, const struct article *letter, struct team *team);

#endif

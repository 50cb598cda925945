/* From a decoded post to the draft of a post, reply, chat line, reaction, edit or cancel. */
#ifndef UNSEEN_DRAFT_COMPOSE_H
#define UNSEEN_DRAFT_COMPOSE_H

#include "draft/decode.h"
#include "spool/groups.h"

/* Fills the empty buf draft, for a group that has a manifest.  It uses up post, and fails with
 * EX_DATAERR.  Whether the group takes the result is for the caller to ask. */
bool compose_draft(struct spool *spool, struct group *group, struct decoded *post,
                   struct buf *draft, struct error *error);

#endif

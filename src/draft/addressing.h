/* Where a private message goes: to those whom it names, or else to whoever is being answered. */
#ifndef UNSEEN_DRAFT_ADDRESSING_H
#define UNSEEN_DRAFT_ADDRESSING_H

#include "draft/compose.h"

/* Whether a post names any private destination, whatever else it names. */
bool addressing_is_private(struct composition *c);

/* Refuses one that also names a group, and what cannot be done in private. */
MUST_CHECK bool addressing_check(const struct composition *c, struct error *error);

/* Begins the draft with its Newsgroups, and sets related, references, inboxes and addressees. */
MUST_CHECK bool addressing_resolve(struct composition *c, struct error *error);

#endif

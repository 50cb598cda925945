/* Queues a private message, as one draft for each recipient who does not have it yet. */
#ifndef UNSEEN_DRAFT_LETTER_H
#define UNSEEN_DRAFT_LETTER_H

#include "draft/compose.h"
#include "files/own.h"
#include "outbox/outbox.h"

/* Stores all the drafts or none, outside a spool session, and sets *number to the first one's. That
 * takes the place of replaced, unless it is NULL.  Fails with EX_DATAERR if everybody has just been
 * sent the same.  A refused draft of the same message is dropped. */
MUST_CHECK bool letter_store(struct composition *c, struct own_hold *hold,
                             struct outbox_item *replaced, uint32_t *number, struct error *error);

#endif

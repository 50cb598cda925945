/* A waiting draft that the user writes anew.  The new text is composed as any post is, and takes
 * the old one's number and files. */
#ifndef UNSEEN_DRAFT_REVISION_H
#define UNSEEN_DRAFT_REVISION_H

#include "draft/kinds.h"
#include "outbox/outbox.h"

struct revision {
    struct outbox_item *item;
    struct span draft; /* the old text, unsealed */
    bool is_private;
    struct span portals; /* as stored with it */
};

/* Gives the composed draft the old one's files.  Refuses with EX_DATAERR to make a private draft
 * public, or to move files, which were prepared for one group, to another. */
MUST_CHECK bool revision_apply(const struct revision *revision, struct composition *c,
                               struct error *error);

#endif

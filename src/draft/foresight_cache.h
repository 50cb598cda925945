/* The manifest that a group's waiting changes lead to, as it was last worked out.  Without it each
 * new ban would read and apply all the earlier ones.  It is a cache in the file
 * "outbox/.foreseen", and is believed only while those drafts and the held manifest are the same.
 * So no call fails. */
#ifndef UNSEEN_DRAFT_FORESIGHT_CACHE_H
#define UNSEEN_DRAFT_FORESIGHT_CACHE_H

#include "outbox/outbox.h"

/* What the cached manifest was worked out from. */
struct foresight_basis {
    const char *state_dir;
    struct span group;
    struct span held; /* the body of the group's manifest; empty if none is held */
    const struct outbox_list *drafts;
};

/* Fills the empty buf body with the manifest after the first so many drafts, and returns how many.
 * Without a usable cache that is the held manifest, and 0. */
size_t foresight_cache_load(const struct foresight_basis *basis, struct buf *body);

/* Remembers the manifest after all the drafts. */
void foresight_cache_save(const struct foresight_basis *basis, struct span body);

#endif

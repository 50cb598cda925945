/* What an edit, a reaction or a cancel replaces.  That may change while its draft waits, as when an
 * earlier edit of the same post goes out first, so it is looked up again on signing. */
#ifndef UNSEEN_DRAFT_TARGETS_H
#define UNSEEN_DRAFT_TARGETS_H

#include "render/view.h"

/* Loads the version of a post that is held in the group.  viewer may be NULL, for one who sees only
 * what is public.  Call view_release either way. */
MUST_CHECK bool targets_load(const struct viewer *viewer, struct spool *spool,
                             const struct group *group, struct span id, struct view *current);

/* Makes a draft name current and its earlier versions in Supersedes, and take its References. */
void targets_supersede(struct spool *spool, const struct held *current, struct buf *draft);

#endif

/* Applies the modules of src/guard to a composition: what the leaf itself put into the reader is
 * taken out, and whatever else would give the user away is refused. */
#ifndef UNSEEN_DRAFT_GUARDING_H
#define UNSEEN_DRAFT_GUARDING_H

#include "draft/attach.h"
#include "draft/revision.h"

/* Before composing: cleans the served articles that the post forwards, and its files' descriptions.
 */
void guarding_undo_forwards(struct composition *c);

/* Replaces the user's address where the reader has quoted it.  parent may be empty. */
bool guarding_hide_address(const struct composition *c, const struct held *parent,
                           struct buf *text);

/* Once the draft is composed, and still in the session: sets c->portals. */
void guarding_find_portals(struct composition *c);

/* After the session: runs the guards.  name is the user's public one; revision may be NULL. */
MUST_CHECK bool guarding_check(const struct composition *c, const struct attaching *attaching,
                               const struct revision *revision, struct span name,
                               struct error *error);

/* The set of portals that the user has allowed for this one draft, to be stored with it; or
 * empty. */
struct span guarding_waived_portals(const struct composition *c, const struct revision *revision);

#endif

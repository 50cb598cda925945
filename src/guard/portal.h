/* A group's posts are copied out of Tor if its manifest has portals, or a gateway that exports
 * (UN-RFC 0023).  The user allows one group's set of portals at a time, and is asked again when it
 * changes. */
#ifndef UNSEEN_GUARD_PORTAL_H
#define UNSEEN_GUARD_PORTAL_H

#include "article/manifest.h"
#include "base/error.h"

/* Adds the Group ID and, sorted, a line "NETWORK ROOM" for each; or nothing if there are none. */
void portal_add_set(struct buf *out, struct span group, const struct manifest *manifest);

/* For the push.  Fails with EX_DATAERR and the guard's refusal unless the set is empty, is allowed,
 * or equals waived.  That is the set which X-Allow has allowed for this one draft. */
MUST_CHECK bool portal_check(const char *state_dir, struct span set, struct span waived,
                             struct error *error);

#define PORTAL_GUARD "portal"

#endif

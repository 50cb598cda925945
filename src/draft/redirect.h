/* Two sorts of post belong in another group than the one that the reader names.  One to
 * local.timeline goes to the user's feed, or if it answers something, to that post's group.  An
 * answer to a plain share goes to the post that was shared (UN-RFC 0060 section 5.2). */
#ifndef UNSEEN_DRAFT_REDIRECT_H
#define UNSEEN_DRAFT_REDIRECT_H

#include "draft/compose.h"

/* Call it once the named group has been looked up.  It may change the composition's name, group and
 * manifest, and the post's References and Subject.  Fails with EX_DATAERR. */
MUST_CHECK bool redirect_post(struct composition *c, struct error *error);

#endif

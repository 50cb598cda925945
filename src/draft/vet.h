/* Refuses at once what the group would refuse later, while the user still has the text at hand. */
#ifndef UNSEEN_DRAFT_VET_H
#define UNSEEN_DRAFT_VET_H

#include "draft/compose.h"

/* Both fail with EX_DATAERR. */

/* Whether the composition's group is held and takes posts in the clear. */
MUST_CHECK bool vet_public_group(const struct composition *c, struct error *error);

/* Judges the composition's draft by its size, its group's rules and fees.  Sets to_moderators. */
MUST_CHECK bool vet_draft(struct composition *c, struct error *error);

/* The part of that which is about ripening and postage, for a key of this level. */
MUST_CHECK bool vet_fees(const struct manifest *manifest, int level, struct error *error);

/* Whether the draft must go by way of the group's moderators. */
bool vet_needs_approval(const struct manifest *manifest, const struct key *author,
                        const struct article *draft);

#endif

/* What a group will refuse is refused at once, while the user still has the text at hand. */
#ifndef UNSEEN_DRAFT_VET_H
#define UNSEEN_DRAFT_VET_H

#include "config/config.h"
#include "spool/groups.h"

/* Both fail with EX_DATAERR. */

/* The one group that a Newsgroups value names, if it takes posts in the clear; else NULL. */
struct group *vet_group(struct spool *spool, struct span newsgroups, struct error *error);

/* raw is a draft, and level is how far the author's key has ripened. */
bool vet_draft(struct spool *spool, const struct config *config, const struct key *author,
               int level, struct span raw, struct error *error);

/* Whether the draft must go by way of the group's moderators. */
bool vet_needs_approval(const struct manifest *manifest, const struct key *author,
                        const struct article *draft);

#endif

/* Reactions: one emoji from each key under a post (UN-RFC 0048). */
#ifndef UNSEEN_RULES_REACTIONS_H
#define UNSEEN_RULES_REACTIONS_H

#include "rules/trial.h"

MUST_CHECK struct verdict reactions_check(struct trial *trial);
void reactions_apply(struct trial *trial);

/* Records a closed group's reaction once it has been opened, but not its emoji. */
void reactions_add_sealed(struct spool *spool, const struct msgid *target,
                          const struct entry *reaction);

/* Finds the reaction held from author to exactly this version of a post. */
bool reactions_find(struct spool *spool, const struct msgid *target, const struct key *author,
                    struct msgid *reaction);

#endif

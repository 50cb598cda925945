/* What an article must have paid: postage, and the ripening of its key (UN-RFC 0006, 0025). */
#ifndef UNSEEN_RULES_FEES_H
#define UNSEEN_RULES_FEES_H

#include "rules/trial.h"

MUST_CHECK struct verdict fees_check(struct trial *trial);

/* The bits owed by a key of this level, or CHAIN_UNRIPE, where the node and group ask for these. */
int fees_postage(int node_min_pow, int group_min_pow, int level);

/* Whether the rules are likely to get as far as the proofs in this candidate, so that checking them
 * beforehand pays.  So a false chain costs us that work only if its postage is paid in full. */
bool fees_will_need_proof(const struct candidate *candidate, const struct policy *policy);

/* Whether the chain in the ripe@ manifest on trial is true.  Slow unless checked beforehand. */
MUST_CHECK struct verdict fees_check_proof(const struct trial *trial);

/* The chain in the ripe@ manifest held for key, which has been verified; or NULL.  It may have
 * expired.  It lasts as long as the result of groups_manifest. */
const struct chain *fees_held_chain(struct spool *spool, const struct key *key);

#endif

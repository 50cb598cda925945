/* Two steps of spool/upgrade.h.  Format 1 kept edits, cancels, shares, epochs and markers as plain
 * relations, which had to be read whole to answer any question. */
#ifndef UNSEEN_SPOOL_UPGRADE_RELATIONS_H
#define UNSEEN_SPOOL_UPGRADE_RELATIONS_H

#include "base/span.h"
#include "spool/spool.h"

/* For each row of the relations. */
void upgrade_relations_rank(struct spool *spool, struct span key, struct span value);

/* After that, for each row of the groups. */
void upgrade_relations_decide(struct spool *spool, struct span key, struct span value);

#endif

/* The groups whose articles were taken out because "keep" no longer covers them.  While a group is
 * left out, those articles count as handled, so that the public pull is the same as if they were
 * held.  Once it is not, they may be fetched again. */
#ifndef UNSEEN_SPOOL_LEFT_OUT_H
#define UNSEEN_SPOOL_LEFT_OUT_H

#include "spool/groups.h"

void left_out_add(struct spool *spool, const struct group *group);
void left_out_remove(struct spool *spool, const struct group *group);

/* The group is given by its index. */
bool left_out_has(struct spool *spool, uint32_t group);

#endif

/* History of what is gone, and refusals, are kept only as long as a peer might list their IDs. */
#ifndef UNSEEN_SPOOL_FORGET_H
#define UNSEEN_SPOOL_FORGET_H

#include "spool/spool.h"

bool forget_is_due(struct spool *spool, int64_t now);

/* Deletes at most max rows whose time has passed, and says how many it dealt with. */
size_t forget_due(struct spool *spool, int64_t now, size_t max);

#endif

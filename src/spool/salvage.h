/* The last resort for a damaged spool.  Berkeley DB gives up at the first bad page, and cannot
 * reach the pages below a bad index; this reads the sound pages straight from the file. */
#ifndef UNSEEN_SPOOL_SALVAGE_H
#define UNSEEN_SPOOL_SALVAGE_H

#include "base/error.h"
#include "base/span.h"

/* Visits what is left of each article that arrived after `sequence`, in order, until visit returns
 * false.  Pieces may be missing, so check the signature.  It holds the spool's lock throughout and
 * changes nothing.  Fails only if the file cannot be opened. */
bool salvage_articles(const char *state_dir, uint64_t sequence,
                      bool (*visit)(void *context, struct span raw), void *context,
                      struct error *error);

#endif

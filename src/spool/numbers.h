/* A newsreader remembers what it has read by number, so no number is given twice.  A spool that is
 * restored from a backup does not know which have been given since, so it skips far ahead. */
#ifndef UNSEEN_SPOOL_NUMBERS_H
#define UNSEEN_SPOOL_NUMBERS_H

#include "spool/spool.h"

/* The number that follows `high`, in any group or list. */
uint32_t numbers_next(const struct spool *spool, uint32_t high);

/* Makes every later number higher than any that the spool can have given, had it run on for
 * so many seconds. */
void numbers_skip_ahead(struct spool *spool, int64_t seconds);

#endif

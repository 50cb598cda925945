/* The numbers that replaced versions of posts had.  A newsreader that remembers an overview asks
 * for them, and is then given the newest version. */
#ifndef UNSEEN_SPOOL_OLD_NUMBERS_H
#define UNSEEN_SPOOL_OLD_NUMBERS_H

#include "spool/articles.h"

/* Finds the version that had this number. */
MUST_CHECK bool old_numbers_find(struct spool *spool, const struct group *group, uint32_t number,
                                 struct msgid *id);

/* For spool/articles.c */
void old_numbers_add(struct spool *spool, const struct entry *replaced, int64_t remember_until);

#endif

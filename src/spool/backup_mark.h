/* The file "backup" in the spool of a backup.  It says when the copy was made.  The first session
 * that writes there is that of a restored leaf, and skips the numbers that may have been given
 * since (spool/numbers.h).  Private to this folder. */
#ifndef UNSEEN_SPOOL_BACKUP_MARK_H
#define UNSEEN_SPOOL_BACKUP_MARK_H

#include "spool/session.h"

#define BACKUP_MARK "backup"

/* Marks the copy in that folder, unless it has the mark of an earlier backup. */
MUST_CHECK bool backup_mark_write(const char *spool_path, struct error *error);

/* If there is a mark, this skips ahead and sets is_restored. */
void backup_mark_apply(struct spool *spool);

/* For when that has been committed. */
void backup_mark_remove(struct spool *spool);

#endif

/* Berkeley DB's access to the disk.  After a failed write it goes on: it may ignore the failure,
 * repeat a sync whose data Linux has already dropped, or write pages whose log records were lost,
 * and that ruins the database.  So from the first failure on, nothing more reaches the disk.  What
 * is left is what a crash at that moment would have left, which recovery can handle. */
#ifndef UNSEEN_SPOOL_DISK_H
#define UNSEEN_SPOOL_DISK_H

/* Call it before opening an environment in this thread. */
void disk_begin(void);

/* The errno of this thread's first failure since then, or 0. */
int disk_failure(void);

#endif

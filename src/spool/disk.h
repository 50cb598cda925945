/* Wraps Berkeley DB's access to the disk, to guard against three things that the library does.
 *
 * After a failed write the library goes on: it may ignore the failure, repeat a sync whose data
 * Linux has already dropped, or write pages whose log records were lost, and that ruins the
 * database.  So from the first failure on, nothing more reaches the disk.  What is left is what a
 * crash at that moment would have left, which recovery can handle.
 *
 * It leaves deleted text in a page, so the unused part of each page is cleared as it is written.
 *
 * It takes a page of zeros for an empty one, which would end a table early without any error.  So
 * such a page is made to fail its checksum. */
#ifndef UNSEEN_SPOOL_DISK_H
#define UNSEEN_SPOOL_DISK_H

#include <stdbool.h>

/* Call it before opening an environment in this thread.  Only recovery expects pages of zeros. */
void disk_begin(bool recovering);

/* The errno of this thread's first failure since then, or 0. */
int disk_failure(void);

#endif

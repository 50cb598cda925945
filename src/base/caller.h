/* The person who typed the command.  unseen-admin runs a program as the service's user, who owns
 * the state but may not enter a home folder, and gives the caller as the real user.  Files that the
 * caller names are then opened with the caller's rights.  Otherwise both are one user, and these
 * calls change nothing. */
#ifndef UNSEEN_BASE_CALLER_H
#define UNSEEN_BASE_CALLER_H

#include "base/file.h"

/* Moves the caller from the real to the saved user ID.  A program that we start then inherits
 * neither the caller's rights nor the passphrase file. */
bool caller_start(struct error *error) MUST_CHECK;

/* Switches this thread's file operations to the caller's rights, or back to the service's.  Returns
 * the previous setting, so that it can be restored.  Leaves errno as it was.  The state folder, and
 * so a spool that is open, may not be touched as the caller. */
bool caller_act(bool as_caller);

/* Opens for reading what either the service or the caller may read.  Returns -1 with errno set. */
int caller_open(const char *path);

/* As file_read, by way of caller_open. */
enum file_status caller_read(const char *path, size_t limit, struct buf *out, struct error *error);

/* The system's passphrase file, which only root can open and unseen-admin hands over open; or -1.
 * It is shared, so do not close it. */
int caller_passphrase_file(void);

/* For a forked child that is to run the caller's own program: becomes the caller for good, with
 * the caller's HOME.  False with errno set. */
bool caller_become(void) MUST_CHECK;

#endif

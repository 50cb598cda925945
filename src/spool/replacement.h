/* Puts a new spool's files in the place of the old ones, so that a crash leaves one or the other.
 * The folder itself stays, since other programs wait for its lock.  Each call needs that lock,
 * exclusively.  Private to this folder. */
#ifndef UNSEEN_SPOOL_REPLACEMENT_H
#define UNSEEN_SPOOL_REPLACEMENT_H

#include "spool/folder.h"

/* Makes an empty state folder to build the new spool in.  Free the result; NULL is failure. */
char *replacement_start(struct folder *folder, struct error *error);

/* Decides for the new spool, which must be closed.  The old one is deleted unless keep_old. */
MUST_CHECK bool replacement_commit(struct folder *folder, bool keep_old, struct error *error);

/* Moves the files, if that has been decided and not yet done.  If it sets the old ones aside, *kept
 * becomes their folder, to be freed. */
MUST_CHECK bool replacement_finish(struct folder *folder, char **kept, struct error *error);

/* Removes a new spool that was not decided for. */
void replacement_abandon(const struct folder *folder);

#endif

/* Which files stay in a Maildir although readers are no longer shown their articles.  A Maildir may
 * hold the last copy, so a file goes only if the spool can say why its article has gone. */
#ifndef UNSEEN_CATALOG_SPARING_H
#define UNSEEN_CATALOG_SPARING_H

#include "catalog/maildir.h"

/* Marks them as wanted.  Call it between the last maildir_want and maildir_finish.  After a run
 * that could not write everything, set is_incomplete.  Each file with a flag other than "seen" then
 * stays, since a later version may yet have to take the flag over. */
MUST_CHECK bool sparing_keep_files(struct maildir *maildir, bool is_incomplete,
                                   const char *state_dir, struct error *error);

#endif

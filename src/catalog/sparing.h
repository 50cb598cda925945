/* Which files stay in a Maildir although readers are no longer shown their articles.  A Maildir may
 * hold the last copy, so a file goes only if the spool can say why its article has gone. */
#ifndef UNSEEN_CATALOG_SPARING_H
#define UNSEEN_CATALOG_SPARING_H

#include "catalog/maildir.h"

/* Call it between the last maildir_want and maildir_finish. */
MUST_CHECK bool sparing_keep_files(struct maildir *maildir, const char *state_dir,
                                   struct error *error);

#endif

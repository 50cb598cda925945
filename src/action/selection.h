/* Arguments that choose groups. */
#ifndef UNSEEN_ACTION_SELECTION_H
#define UNSEEN_ACTION_SELECTION_H

#include "article/group_id.h"
#include "config/options.h"
#include "spool/spool.h"

/* GROUP, among the groups that are held or known.  If just one of the groups that newsreaders are
 * offered has the name, it means that one, as it does in a newsreader.  Fails with EX_DATAERR. */
MUST_CHECK bool selection_find_group(struct spool *spool, struct span typed, struct group_id *id,
                                     struct error *error);

/* What to do when a wildmat has a name that fits several groups. */
enum selection_shared_name { SELECTION_REFUSE, SELECTION_TAKE_ALL };

/* Reads a wildmat in which any pattern may be a GROUP.  Warns of a pattern that can match nothing,
 * and fails with EX_DATAERR.  It opens a session. */
MUST_CHECK bool selection_read_wildmat(const struct invocation *run, const char *typed,
                                       enum selection_shared_name shared, struct buf *wildmat,
                                       struct error *error);

#endif

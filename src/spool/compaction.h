/* Gives the room of deleted rows back to the disk.  Berkeley DB only ever reuses it. */
#ifndef UNSEEN_SPOOL_COMPACTION_H
#define UNSEEN_SPOOL_COMPACTION_H

#include "base/error.h"

/* Shrinks each of the spool's files that is free for a good part, and otherwise writes nothing.  It
 * works in many short transactions, also on a full disk. */
MUST_CHECK bool compaction_run(const char *state_dir, struct error *error);

#endif

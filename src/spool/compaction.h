/* Gives the room of deleted rows back to the disk.  Berkeley DB only ever reuses it. */
#ifndef UNSEEN_SPOOL_COMPACTION_H
#define UNSEEN_SPOOL_COMPACTION_H

#include "base/error.h"

/* Shrinks each of the spool's files that has much unused room, and otherwise writes nothing.  It
 * works in many short transactions, also on a full disk.  Counting the free pages takes time, so a
 * caller that has freed none may ask for nothing to be done unless the disk is nearly full. */
MUST_CHECK bool compaction_run(const char *state_dir, bool only_if_cramped, struct error *error);

#endif

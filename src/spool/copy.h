/* Copies a state folder while other programs use it. */
#ifndef UNSEEN_SPOOL_COPY_H
#define UNSEEN_SPOOL_COPY_H

#include "base/error.h"

#include <stdint.h>

/* Adds to a copy that is otherwise whole.  sequence is that of the last article in its spool. */
typedef bool copy_amender(const char *copy, uint64_t sequence, struct error *error);

/* Fills the empty folder `to`, durably.  Until all is there, the copy has a spool that no program
 * opens.  After a failure, what was copied is removed.  It may be called with the caller's rights
 * (base/caller.h), which then hold for the copy alone. */
MUST_CHECK bool copy_state(const char *state_dir, const char *to, copy_amender *amend,
                           struct error *error);

/* Empties the folder again. */
void copy_discard(const char *to);

#endif

/* Copies a state folder while other programs use it. */
#ifndef UNSEEN_SPOOL_COPY_H
#define UNSEEN_SPOOL_COPY_H

#include "base/error.h"

#include <stdint.h>

/* Fills the empty folder `to`, durably, and counts the articles.  Until all is there, the copy has
 * a spool that no program opens.  After a failure, what was copied is removed.  It may be called
 * with the caller's rights (base/caller.h), which then hold for the copy alone. */
bool copy_state(const char *state_dir, const char *to, uint64_t *articles, struct error *error);

#endif

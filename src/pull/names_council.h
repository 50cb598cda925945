/* The council to which the registrar of names has moved.  Its certificates override the old
 * registrar's, so a leaf that missed them would send a letter to a name's former holder. */
#ifndef UNSEEN_PULL_NAMES_COUNCIL_H
#define UNSEEN_PULL_NAMES_COUNCIL_H

#include "pull/pull.h"

/* Sets pull->names_council from the spool. */
MUST_CHECK bool names_council_find(struct pull *pull, struct error *error);

/* Adds the council's group to a wildmat that matches the registrar's. */
void names_council_widen(const struct pull *pull, struct buf *wildmat);

/* For after the public visits.  Until the move was known, "groups" or "keep" may have left the
 * council's group out.  If so, this fetches all of it, once.  A peer's failure is only logged. */
MUST_CHECK bool names_council_catch_up(struct pull *pull, struct error *error);

#endif

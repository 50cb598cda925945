/* Fetches what a listing has that is new, pipelined, and the manifests that it lacks. */
#ifndef UNSEEN_PULL_FETCH_H
#define UNSEEN_PULL_FETCH_H

#include "pull/backlog.h"
#include "pull/visit.h"

/* Whatever happens, all that came whole is committed.  If any ID is left unhandled, the visit has
 * failed or is limited. */
void fetch_all(struct visit *visit, struct backlog *listed);

#endif

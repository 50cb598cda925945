/* Which peers a pull visits. */
#ifndef UNSEEN_PULL_PEERS_H
#define UNSEEN_PULL_PEERS_H

#include "pull/pull.h"

/* Visits the configured peers or, with none, nodes from the node list.  A peer's failure is kept in
 * its visit, and is no failure of this call. */
bool peers_visit(struct pull *pull, struct error *error);

#endif

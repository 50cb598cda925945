/* Which peers a pull visits. */
#ifndef UNSEEN_PULL_PEERS_H
#define UNSEEN_PULL_PEERS_H

#include "pull/pull.h"

/* Visits the configured peers or, with none, nodes from the node list.  A peer's failure is kept in
 * its visit, and is no failure of this call. */
bool peers_visit(struct pull *pull, struct error *error);

/* Takes the place of peers_visit in a pull without the public half.  It dials nobody. */
MUST_CHECK bool peers_prepare(struct pull *pull, struct error *error);

/* For the private half, once it has something to ask for.  Afterwards pull->visits says which peers
 * answer and what they offer.  Unless the public half has found that out, each is dialled. */
MUST_CHECK bool peers_reach(struct pull *pull, struct error *error);

/* Whether the configuration gives the peer other groups than the leaf's. */
bool peers_has_own_groups(const struct config *config, const struct config_peer *peer);

#endif

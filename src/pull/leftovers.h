/* What deferred articles still need once a peer's listing is done: manifests, and the bodies that
 * were not kept. */
#ifndef UNSEEN_PULL_LEFTOVERS_H
#define UNSEEN_PULL_LEFTOVERS_H

#include "pull/pipeline.h"

/* Fetches those, round after round, for as long as one thing leads to another.  No ID is asked for
 * twice.  Fails the visit when it fails. */
void leftovers_fetch(struct pipeline *line);

#endif

/* A pull's work on mail and closed groups, which is part of its private half. */
#ifndef UNSEEN_PULL_PRIVATE_H
#define UNSEEN_PULL_PRIVATE_H

#include "pull/pull.h"

/* Asks the peers that were reached for the user's mail, and opens what waits if the passphrase is
 * to be had without asking.  Sets pull->private.  Before "private on" it only stores the mail of an
 * inbox that pull/own_groups.h has found.  It fails if no peer could be asked, or for a cause on
 * this machine. */
MUST_CHECK bool private_pull(struct pull *pull, struct error *error);

/* Opens what waits, and fetches nothing. */
MUST_CHECK bool private_open(struct pull *pull, struct error *error);

#endif

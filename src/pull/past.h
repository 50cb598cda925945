/* Catching up on groups that the user keeps now, but whose articles earlier pulls skipped.  This is
 * done on a connection of its own, which lists all of the setting "groups" and fetches whatever the
 * spool lacks.  So the node does not learn which groups it is for. */
#ifndef UNSEEN_PULL_PAST_H
#define UNSEEN_PULL_PAST_H

#include "pull/pull.h"

/* Does nothing if there is no such group.  It fails if no peer could be asked to the end.  Until
 * every peer has been, later pulls go on with it. */
MUST_CHECK bool past_fetch(struct pull *pull, struct error *error);

#endif

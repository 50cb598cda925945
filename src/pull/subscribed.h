/* The subscribed and followed groups that the setting "groups" leaves out.  They must be asked for
 * by name, so that is done on a connection of its own.  Those that bear the user's fingerprint get
 * yet another, or the node would learn whose subscriptions the rest are. */
#ifndef UNSEEN_PULL_SUBSCRIBED_H
#define UNSEEN_PULL_SUBSCRIBED_H

#include "pull/pull.h"

/* Does nothing if there is no such group.  It fails if no peer could be asked to the end. */
MUST_CHECK bool subscribed_fetch(struct pull *pull, struct error *error);

#endif

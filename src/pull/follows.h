/* Carries out pull/follow_plan.h.  That names whom the user follows, so it is done on a connection
 * of its own, with no node key, and one peer is asked unless it fails or lacks a group. */
#ifndef UNSEEN_PULL_FOLLOWS_H
#define UNSEEN_PULL_FOLLOWS_H

#include "pull/pull.h"

/* It makes no connection unless something is due.  A peer's failure is only reported, since the
 * next pull asks again. */
MUST_CHECK bool follows_fetch(struct pull *pull, struct error *error);

#endif

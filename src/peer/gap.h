/* A node can guess that two connections in the same second are by one leaf, even on different Tor
 * circuits. */
#ifndef UNSEEN_PEER_GAP_H
#define UNSEEN_PEER_GAP_H

#include "config/config.h"

/* Waits a random time of up to half a minute before a connection that must not be linked to the one
 * before.  It does not wait on a terminal, where somebody is waiting, nor for a test: address. */
void gap_leave(const struct config_peer *node);

#endif

/* Passwords are tried one at a time, over all connections and processes of a leaf.  A wrong one
 * keeps the turn for a while, so more connections do not guess faster.
 *
 * Turns are given in the order of asking, and each source address has only one request in that line
 * at a time.  So a guesser elsewhere delays the user by one try, and nobody is ever locked out. */
#ifndef UNSEEN_SERVE_LOGIN_TURN_H
#define UNSEEN_SERVE_LOGIN_TURN_H

#include "base/error.h"

#include <poll.h>
#include <stdint.h>

/* Waits for the turn, and returns a descriptor that holds it until it is closed.  It gives up with
 * -1 and EX_TEMPFAIL at the deadline, in ticks, or when poll reports anything on hangup.  A source
 * of 0 goes straight into the common line. */
MUST_CHECK int login_turn_take(const char *state_dir, uint16_t source, struct pollfd hangup,
                               int64_t deadline, struct error *error);

#endif

/* Locks on files, which the kernel releases when their holder dies. */
#ifndef UNSEEN_BASE_LOCK_H
#define UNSEEN_BASE_LOCK_H

#include "base/error.h"

#include <stdint.h>

enum lock_mode { LOCK_SHARED, LOCK_EXCLUSIVE };

/* Locks fd, trying until clock_ticks reaches deadline.  False with errno EWOULDBLOCK if it does. */
bool lock_until(int fd, enum lock_mode mode, int64_t deadline);

/* Opens the folder, or else the file, which it creates, and locks it within so many seconds.
 * Returns a descriptor to close, or -1 with errno set: EX_TEMPFAIL if time ran out. */
int lock_path(const char *path, bool is_folder, enum lock_mode mode, int seconds,
              struct error *error);

/* As lock_until, but fair.  flock is not: a writer in a hurry, or a stream of readers, could keep
 * getting in first.  So one waiter at a time has the turn, and the others wait behind it.  The turn
 * lapses if its holder is stopped.  turn_fd is an empty file that all users of the lock open for
 * writing; close it afterwards.  If it is -1, the caller goes ahead of them. */
MUST_CHECK bool lock_in_turn(int fd, enum lock_mode mode, int turn_fd, int64_t deadline);

/* Makes sure that only one run of a job ("pull", "push") uses the state folder, which must exist.
 * Returns a descriptor to close when done, or at once -1: EX_TEMPFAIL if another run is on. */
int lock_run(const char *state_dir, const char *job, struct error *error);

/* The same, but it waits for the other run to end. */
int lock_run_after(const char *state_dir, const char *job, struct error *error);

enum lock_place { LOCK_PLACE_TAKEN, LOCK_PLACES_FULL, LOCK_PLACES_UNKNOWN };

/* Limits how many processes do a job at once: takes one of that many places, and holds it until the
 * process ends. */
MUST_CHECK enum lock_place lock_take_place(const char *state_dir, const char *job, int places);

#endif

/* The spool is used in short sessions: open, work, close.  A session holds a lock that other
 * processes wait for, so never keep one while waiting on a network or a person.
 *
 * Calls within a session return no errors.  After a failure they find nothing and change nothing,
 * and spool_close reports it.  So act on nothing that was read, and claim nothing as stored, until
 * spool_close or spool_ok has said that all went well.
 *
 * A session belongs to one thread; each thread may have its own, but only one at a time. */
#ifndef UNSEEN_SPOOL_SPOOL_H
#define UNSEEN_SPOOL_SPOOL_H

#include "base/error.h"

#include <stdint.h>

enum { SPOOL_FORMAT = 3 };

/* Ends a message about damage.  Its argument is commands_ctl(). */
#define SPOOL_REMEDY "; run \"%s recover\" (see RECOVERY in unseen(7))"

struct spool;

/* Each first recovers from an earlier crash, and upgrades an older format.  They fail with
 * EX_IOERR, or with EX_TEMPFAIL when the lock is not to be had. */

/* Where there is no spool yet, this reads an empty one and creates nothing. */
struct spool *spool_open_to_read(const char *state_dir, struct error *error);

/* One transaction that adds about this many octets.  It fails at once, with nothing changed, if the
 * disk has no room to recover that much. */
struct spool *spool_open_to_write(const char *state_dir, size_t octets, struct error *error);

/* One transaction that removes things.  It works on a full disk, if it removes no more than
 * *octets. */
struct spool *spool_open_to_shrink(const char *state_dir, size_t *octets, struct error *error);

bool spool_ok(const struct spool *spool);

/* Ends the session.  True if all went well, and then all changes are durable. */
MUST_CHECK bool spool_close(struct spool *spool, struct error *error);

/* The sequence number of the article that came last. */
uint64_t spool_last_sequence(const struct spool *spool);

/* The octets that the spool's tables take on disk. */
uint64_t spool_size(const char *state_dir);

#endif

/* Carries one peer's batches into the spool.  They are examined in the caller's thread and
 * committed in another, so that the link and the cores stay busy while the disk is. */
#ifndef UNSEEN_PULL_INTAKE_H
#define UNSEEN_PULL_INTAKE_H

#include "ingest/commit.h"

/* Set the first two and zero the rest.  After a failure it takes nothing more, and error says why.
 */
struct intake {
    struct source *source;
    bool retry_refused;
    struct error error;

    struct batch examined;
    int64_t examined_since; /* ticks */
    struct batch committing;
    struct commit_mode mode; /* of that commit */
    pthread_t committer;
    bool running, committed;
    struct error commit_error;
};

/* Takes over the batch, leaving it empty.  mode is for the commit that this may start. */
bool intake_add(struct intake *intake, struct batch *batch, struct commit_mode mode);

/* Returns once all that was added is durable.  Always call it last. */
bool intake_finish(struct intake *intake, struct commit_mode mode);

#endif

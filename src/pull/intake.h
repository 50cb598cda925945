/* Carries one peer's batches into the spool.  They are examined in the caller's thread and
 * committed in another, so that the link and the cores stay busy while the disk is. */
#ifndef UNSEEN_PULL_INTAKE_H
#define UNSEEN_PULL_INTAKE_H

#include "ingest/ingest.h"

/* Set source and zero the rest.  After a failure it takes nothing more, and error says why. */
struct intake {
    struct source *source;
    struct error error;

    struct batch examined;
    int64_t examined_since; /* ticks */
    struct batch committing;
    pthread_t committer;
    bool running, committed;
    struct error commit_error;
};

/* Takes over the batch, leaving it empty. */
bool intake_add(struct intake *intake, struct batch *batch);

/* Returns once all that was added is durable.  Always call it last. */
bool intake_finish(struct intake *intake);

#endif

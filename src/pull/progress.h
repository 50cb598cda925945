/* One progress bar for all peers.  Any thread may call. */
#ifndef UNSEEN_PULL_PROGRESS_H
#define UNSEEN_PULL_PROGRESS_H

#include "base/log.h"

#include <pthread.h>
#include <stdint.h>

/* Set the first two and zero the rest. */
struct progress {
    const struct log *log;
    pthread_mutex_t lock;
    int64_t total, done;
    int64_t started, drawn; /* ticks */
};

/* Changes the work that is to be done and that has been.  Only a long job is shown. */
void progress_add(struct progress *progress, int64_t total, int64_t done);
void progress_end(struct progress *progress);

#endif

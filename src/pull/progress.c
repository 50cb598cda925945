#include "pull/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>

enum { REDRAW_TICKS = 250, PATIENCE_TICKS = 500 };

void progress_add(struct progress *progress, int64_t total, int64_t done)
{
    pthread_mutex_lock(&progress->lock);
    int64_t now = clock_ticks();
    if (!progress->started)
        progress->started = now;
    progress->total += total;
    progress->done += done;
    if (progress->done && now - progress->started >= PATIENCE_TICKS &&
        now - progress->drawn >= REDRAW_TICKS) {
        char label[64];
        snprintf(label, sizeof label, "%" PRId64 " of %" PRId64 " articles", progress->done,
                 progress->total);
        double seconds_each = (double)(now - progress->started) / 1000 / (double)progress->done;
        log_progress(progress->log, label, (double)progress->done, (double)progress->total,
                     seconds_each * (double)(progress->total - progress->done));
        progress->drawn = now;
    }
    pthread_mutex_unlock(&progress->lock);
}

void progress_end(struct progress *progress)
{
    if (progress->drawn)
        log_progress_end(progress->log);
}

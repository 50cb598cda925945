/* One run of unseen-push. */
#ifndef UNSEEN_PUSH_PUSH_H
#define UNSEEN_PUSH_PUSH_H

#include "config/config.h"

struct push_options {
    bool dry_run, json;
    int64_t min_age; /* in seconds; see push/delay.h */
};

/* Sends the outbox, oldest draft first, and reports.  Returns the status to exit with. */
int push_run(const struct config *config, const struct log *log, struct push_options options);

#endif

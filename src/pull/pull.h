/* One run of unseen-pull. */
#ifndef UNSEEN_PULL_PULL_H
#define UNSEEN_PULL_PULL_H

#include "cursor/cursor.h"
#include "ingest/ingest.h"
#include "pull/progress.h"

struct pull_options {
    int64_t max_articles; /* from each peer */
    bool full, retry_refused, dry_run, json;
};

/* What the peers' threads share. */
struct pull {
    struct config *config;
    const struct log *log;
    struct pull_options options;
    struct key_pair node_key;
    bool has_node_key;
    struct ingest ingest;
    struct progress progress;

    pthread_mutex_t cursor_lock;
    struct cursor cursor;

    struct visit **visits; /* all that have been made */
    size_t visit_count;
};

/* Pulls, expires and reports.  Returns the status to exit with. */
int pull_run(struct config *config, const struct log *log, const struct pull_options *options);

/* Visits the peers in pull->config side by side, and adds them to pull->visits. */
void pull_round(struct pull *pull);

#endif

/* One run of unseen-pull. */
#ifndef UNSEEN_PULL_PULL_H
#define UNSEEN_PULL_PULL_H

#include "cursor/cursor.h"
#include "ingest/ingest.h"
#include "peer/peer_list.h"
#include "pull/files.h"
#include "pull/progress.h"

struct pull_options {
    int64_t max_articles; /* from each peer */
    bool full, retry_refused, dry_run, json;
    const struct msgid *article; /* to fetch alone; or NULL */
    bool groups_given;           /* on the command line, so that no subscription adds to them */
};

/* What the peers' threads share. */
struct pull {
    const struct config *config;
    const struct log *log;
    struct pull_options options;
    struct key_pair node_key;
    bool has_node_key;
    struct ingest ingest;
    char *keep; /* the setting, and the node list's groups */
    struct progress progress;
    struct group_id names_council; /* see pull/names_council.h; or "" */

    pthread_mutex_t cursor_lock;
    struct cursor cursor;

    struct peer_list peers; /* with all that they are asked for */
    struct visit **visits;  /* one for each of those */
    size_t visit_count;

    struct file_tally files;
    uint64_t replies; /* new in local.replies */

    struct {
        bool started;                     /* "private on" has been run */
        uint64_t mail, posts, unreadable; /* opened by this run */
        uint64_t stored, unopened;
    } private;
};

/* Pulls, expires and reports.  Returns the status to exit with. */
int pull_run(const struct config *config, const struct log *log,
             const struct pull_options *options);

/* Visits these peers side by side, and adds them to pull->visits. */
void pull_round(struct pull *pull, const struct config_peer *peers, size_t count);

#endif

/* One pull.  Its public half asks the same of a node for every user with the same "groups".  Its
 * private half fetches whatever depends on the user, each thing on a connection of its own. */
#ifndef UNSEEN_PULL_PULL_H
#define UNSEEN_PULL_PULL_H

#include "cursor/cursor.h"
#include "ingest/ingest.h"
#include "peer/peer.h"
#include "peer/peer_list.h"
#include "pull/files.h"
#include "pull/progress.h"
#include "review/sieve.h"

/* What the pulls of one watch have in common; see pull/watch.h. */
struct pull_series {
    const struct config_peer *only; /* the peer to visit; or NULL for all */
    bool expires;
    struct key_pair node_key;
    bool has_node_key;
    struct peer_list peers; /* from the last pull that visited all; those that finished first */
    struct peer connection; /* to `only`, if its link is not NULL */
};

struct pull_options {
    bool public_half, private_half;
    int64_t max_articles; /* from each peer */
    bool full, retry_refused, dry_run, json;
    const struct msgid *article; /* to fetch alone; or NULL */
    const char *sent_to;         /* WHO, for sent_search alone; or NULL */
    bool wanted;                 /* fetch only what pull/wanted.h does */
    bool groups_given;           /* on the command line, so that no subscription adds to them */
    bool peers_given;            /* the same, so that the user may have other peers */
    struct pull_series *series;  /* or NULL */
};

/* What the peers' threads share. */
struct pull {
    const struct config *config;
    const struct log *log;
    struct pull_options options;
    struct key_pair node_key;
    bool has_node_key;
    struct ingest ingest;
    struct sieve sieve;
    char *keep; /* the setting, and the node list's groups */
    struct progress progress;
    struct group_id names_council; /* see pull/names_council.h; or "" */

    pthread_mutex_t cursor_lock;
    struct cursor cursor; /* of the half that is running */
    char *cursor_path;

    struct peer_list peers; /* with all that they are asked for */
    struct visit **visits;  /* one for each of those */
    size_t visit_count;
    bool peers_tried; /* peers_visit or peers_reach has run */

    struct file_tally files;
    uint64_t replies; /* new in local.replies */

    struct {
        bool started;    /* "private on" has been run */
        bool wants_mail; /* this run has asked for the inbox of owner */
        struct key owner;
        uint64_t mail, posts, unreadable; /* opened by this run */
        uint64_t submissions;             /* the same, of those that wait for approval */
        uint64_t stored, unopened;
    } private;
};

/* Pulls, expires and reports.  Returns the status to exit with. */
int pull_run(const struct config *config, const struct log *log,
             const struct pull_options *options);

/* For pull_run, and for a pull within one.  options is copied. */
void pull_init(struct pull *pull, const struct config *config, const struct log *log,
               const struct pull_options *options);
void pull_free(struct pull *pull);

/* Unlocks the node key, if there is one and a peer to show it to. */
MUST_CHECK bool pull_unlock_node_key(const struct config *config, struct key_pair *key, bool *found,
                                     struct error *error);

/* Visits these peers side by side, and adds them to pull->visits.  Without the public half, each is
 * only asked what it offers. */
void pull_round(struct pull *pull, const struct config_peer *peers, size_t count);

#endif

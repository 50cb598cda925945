/* Finding nodes when no peer is configured.  The list in use is the newest signed one, else the one
 * last fetched from the bootstrap URL, else the built-in one.  We keep to two of its nodes from run
 * to run, so that each pull can go on from its cursor, and replace one that keeps failing or lacks
 * our groups.  All this is remembered in the file "nodes" of the state folder. */
#ifndef UNSEEN_PEER_NODES_H
#define UNSEEN_PEER_NODES_H

#include "peer/peer.h"
#include "peer/peer_list.h"
#include "peer/signed_list.h"

/* Our dealings with one listed node. */
struct node_record {
    struct address address;
    bool chosen;
    bool trusted;      /* it has served us, and has not stated a wrong key since */
    int failures;      /* runs in a row */
    int64_t failed_at; /* the last of them */
    struct carries carries;
    int64_t carries_at; /* the day on which it last said so */

    /* In this run */
    bool chosen_at_first;
    bool tried;
    bool unreached; /* not yet among its failures, since we may be offline */
};

struct nodes {
    const struct config *config;
    const struct log *log;
    struct list_groups groups;

    struct signed_list signed_list;
    struct node_list fetched, builtin;
    int64_t fetched_at;
    int silent_runs; /* in a row, in which no node answered */

    struct node_record *records;
    size_t record_count;
    struct buf stored; /* what the file holds */

    /* In this run */
    bool fetch_tried, any_answered;
    int choices;
};

/* Reads the file and looks in the spool for a newer signed list.  Touches no network and writes
 * nothing.  Call nodes_close after a failure too. */
MUST_CHECK bool nodes_open(struct nodes *nodes, const struct config *config, const struct log *log,
                           struct error *error);
void nodes_close(struct nodes *nodes);

/* Looks in the spool again. */
MUST_CHECK bool nodes_read_spool(struct nodes *nodes, struct error *error);

/* Writes the file if anything has changed. */
MUST_CHECK bool nodes_save(struct nodes *nodes, struct error *error);

const struct node_list *nodes_in_use(const struct nodes *nodes);

/* NULL if we have had no dealings with it. */
struct node_record *nodes_record(const struct nodes *nodes, const struct address *address);

/* Fetches the list at the bootstrap URL, which must be set.  One that is missing, too large,
 * unreadable or older leaves the saved one in place, and fails with EX_TEMPFAIL. */
MUST_CHECK bool nodes_fetch(struct nodes *nodes, struct error *error);

/* Adds the chosen nodes to peers, the more reliable first, fetching the list if that is due.  A
 * further call adds only nodes that this run has not tried, so perhaps none. */
MUST_CHECK bool nodes_choose(struct nodes *nodes, struct peer_list *peers, struct error *error);

/* Records how a chosen node did.  Leave out a failure that was our_fault. */
void nodes_note(struct nodes *nodes, const struct config_peer *peer, enum peer_failure failure);

/* Records what it carries. */
void nodes_note_carries(struct nodes *nodes, const struct config_peer *peer,
                        const struct carries *carries);

/* Call it after the last note of a run.  If no node answered at all, we were offline: that counts
 * against none of them, and the run's first choice stands. */
void nodes_conclude(struct nodes *nodes);

/* Adds to patterns, with ", " between them, each pattern of the setting "groups" for which the best
 * of the chosen nodes has exactly this coverage. */
void nodes_add_covered(const struct nodes *nodes, enum coverage coverage, struct buf *patterns);

/* For a caller that only needs peers: adds the configured ones or, with none, the chosen nodes.
 * The choice is saved if that is asked for. */
MUST_CHECK bool nodes_peers(const struct config *config, const struct log *log, bool save,
                            struct peer_list *peers, struct error *error);

/* Adds to peers the listed nodes that may carry a group: first the chosen ones and those that have
 * said so, which *likely counts, and then a few that we know nothing of.  Changes nothing. */
MUST_CHECK bool nodes_for_group(const struct config *config, const struct log *log,
                                struct span group, struct peer_list *peers, size_t *likely,
                                struct error *error);

#endif

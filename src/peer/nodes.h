/* Finding nodes when no peer is configured.  The list in use is the newest signed one, else the one
 * last fetched from the bootstrap URL, else the built-in one.  We keep to two of its nodes from run
 * to run, so that cursors pay off, and replace one that keeps failing.  All this is remembered in
 * the file "nodes" of the state folder. */
#ifndef UNSEEN_PEER_NODES_H
#define UNSEEN_PEER_NODES_H

#include "peer/peer.h"
#include "peer/signed_list.h"

/* Our dealings with one listed node. */
struct node_record {
    struct address address;
    bool chosen;
    bool trusted;      /* it has served us, and has not stated a wrong key since */
    int failures;      /* runs in a row */
    int64_t failed_at; /* the last of them */
    bool tried;        /* in this run */
};

struct nodes {
    struct config *config;
    const struct log *log;
    struct list_groups groups;

    struct signed_list signed_list;
    struct node_list fetched, builtin;
    int64_t fetched_at;
    bool fetch_tried; /* in this run */

    struct node_record *records;
    size_t record_count;
    struct buf stored; /* what the file holds */
};

/* Reads the file and looks in the spool for a newer signed list.  Touches no network and writes
 * nothing.  Call nodes_close after a failure too. */
bool nodes_open(struct nodes *nodes, struct config *config, const struct log *log,
                struct error *error);
void nodes_close(struct nodes *nodes);

/* Looks in the spool again. */
bool nodes_read_spool(struct nodes *nodes, struct error *error);

/* Writes the file if anything has changed. */
bool nodes_save(struct nodes *nodes, struct error *error);

const struct node_list *nodes_in_use(const struct nodes *nodes);

/* NULL if we have had no dealings with it. */
struct node_record *nodes_record(const struct nodes *nodes, const struct address *address);

/* Fetches the list at the bootstrap URL, which must be set.  One that is missing, too large,
 * unreadable or older leaves the saved one in place, and fails with EX_TEMPFAIL. */
bool nodes_fetch(struct nodes *nodes, struct error *error);

/* Replaces the config's peers with the chosen nodes, the more reliable first, fetching the list if
 * that is due.  A further call gives only nodes that this run has not tried, so perhaps none. */
bool nodes_choose(struct nodes *nodes, struct error *error);

/* Learns how a chosen node did.  Leave out a failure that was our_fault. */
void nodes_note(struct nodes *nodes, const struct config_peer *peer, enum peer_failure failure);

/* Opens, chooses, saves if asked to, and closes, for a caller that only needs a peer.  Does nothing
 * if the config has one. */
bool nodes_supply_peers(struct config *config, const struct log *log, bool save,
                        struct error *error);

/* Adds the groups that keep the node list fresh to what every peer is asked for and what is kept,
 * whatever the settings say (UN-RFC 0055, section 4). */
void nodes_widen_groups(struct config *config, const struct list_groups *groups);

#endif

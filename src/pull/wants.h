/* Asks a peer for the manifests that articles lack: those of their groups, and the ripe@ ones with
 * their authors' chains.  It uses XUN-MANIFESTS (UN-RFC 0041).  Each group is asked for once in a
 * run. */
#ifndef UNSEEN_PULL_WANTS_H
#define UNSEEN_PULL_WANTS_H

#include "peer/request.h"
#include "pull/visit.h"

/* Set the first two and zero the rest. */
struct wants {
    struct visit *visit;
    struct fetcher *fetcher;

    struct map considered; /* Group IDs that a batch has brought, or named */
    struct map asked;
    struct manifest_request *waiting; /* to be asked for; the first `sent` have been */
    size_t count, sent;
    struct manifest_request *claimed; /* by other peers, and still to come */
    size_t claimed_count;
    size_t requests;   /* made since the last pause */
    int64_t asked_at;  /* ticks */
    size_t for_others; /* groups wanted for what other peers brought */
    bool declined;     /* the peer will hand out no more in this run */
};

void wants_free(struct wants *wants);

/* Adds what the batch lacks and the spool lacks too.  This looks only at headers, so it is a guess:
 * what it misses is deferred, and found by wants_add_deferred. */
MUST_CHECK bool wants_add_lacked(struct wants *wants, const struct batch *batch,
                                 struct error *error);

/* Adds what deferred articles from any run still wait for.  This peer's articles come first, and
 * only some of the other peers', so that a flood from another cannot use up the requests that this
 * one allows. */
void wants_add_deferred(struct wants *wants, struct spool *spool);

/* Whether manifests are still to come from other peers.  Any that those have failed to bring are
 * now wanted from this one. */
bool wants_await_others(struct wants *wants);

/* Whether a last round would ask for anything. */
bool wants_pending(const struct wants *wants);

/* Queues requests and says whether there were any.  A peer allows only so many requests, so some
 * are saved for the last round. */
bool wants_ask(struct wants *wants, bool last_round);

/* Reads the answers to those requests, and adds the manifests to batch. */
MUST_CHECK bool wants_read(struct wants *wants, struct batch *batch);

/* Drops what has not been answered, as if it had never been wanted. */
void wants_drop(struct wants *wants);

/* After a broken connection: what was sent is to be sent again. */
void wants_rewind(struct wants *wants);

#endif

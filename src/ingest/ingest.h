/* Takes articles into the spool: each batch is examined on all cores and outside the lock, and then
 * judged in order and committed.  Each source may have its own threads; one commits at a time. */
#ifndef UNSEEN_INGEST_INGEST_H
#define UNSEEN_INGEST_INGEST_H

#include "ingest/batch.h"
#include "ingest/proofs.h"
#include "rules/policy.h"
#include "spool/origin.h"

#include <stdatomic.h>

/* A batch of this size is worth a transaction, and keeps readers waiting a fraction of a second. */
enum { INGEST_ARTICLES = 4096, INGEST_OCTETS = 8 << 20, INGEST_WEIGHT = 16 << 20 };

/* What became of a source's articles in this run.  One that is deferred and then woken counts as
 * what it ends as. */
struct tally {
    uint64_t stored, deferred, refused[REASON_COUNT];
    uint64_t duplicates;  /* another source was quicker */
    uint64_t untimely;    /* failed by a clock or a manifest that is in doubt, and left unhandled */
    uint64_t turned_away; /* past LIMIT_DEFERRED_IDS, and left unhandled */
    uint64_t released;    /* deferred by earlier runs, and stored thanks to this source */
    uint64_t manifests;   /* fetched on request and stored */
};

struct ingest {
    const char *state_dir;
    struct policy policy;
    uint64_t run;
    struct proofs proofs;
    pthread_mutex_t commit_lock;
    pthread_mutex_t next_in_line; /* held while waiting for that, so that none gets in twice */
    struct map awaited; /* by Group ID: not NULL while a manifest of it is deferred by this run */
    struct source *sources;
};

struct source {
    struct ingest *ingest;
    struct origin origin;
    /* For the owner to set */
    bool clock_in_doubt;
    atomic_bool has_gaps; /* it has failed to send something that it listed, perhaps a manifest */
    int64_t clock_lead;
    bool retry_refused;
    bool restoring;  /* it is an export of the user's own: see rules/hindsight.h */
    bool refetching; /* what it brings was counted before, and now counts only as released */
    const char *only_groups; /* a wildmat that what it lists must match; or NULL */

    struct tally tally;         /* others' commits change it */
    struct msgid_list reopened; /* worth fetching after all; the owner may empty it */
    struct verdict last;        /* on the last article that it brought */
    struct map shelf;           /* by Group ID: manifests on request that nothing has needed yet */
    size_t shelf_weight;
    struct source *next;
};

void ingest_init(struct ingest *ingest, const struct config *config);

/* Frees the sources too. */
void ingest_free(struct ingest *ingest);

/* A new source, whose scope is the policy and what it is asked for.  Not for several threads. */
struct source *ingest_add_source(struct ingest *ingest, const char *name, const char *address,
                                 const char *wildmat);

/* The costly checks.  It does not touch the source, so the batch before may be in ingest_commit. */
bool ingest_examine(const struct source *source, struct batch *batch, struct error *error);

/* Judges an examined batch, and all that it wakes, durably.  Frees the batch. */
bool ingest_commit(struct source *source, struct batch *batch, struct error *error);

/* A copy, for use while other sources may be committing. */
struct tally ingest_tally(const struct source *source);

/* Both steps for one article of our own, which a node has accepted.  Taking it twice is harmless.
 */
bool ingest_own(const struct config *config, struct span raw, struct verdict *verdict,
                struct error *error);

#endif

/* Takes articles into the spool: each batch is examined on all cores and outside the lock, and then
 * judged in order and committed (commit.h).  Each source may have its own threads; one commits at a
 * time. */
#ifndef UNSEEN_INGEST_INGEST_H
#define UNSEEN_INGEST_INGEST_H

#include "ingest/batch.h"
#include "ingest/prefetched.h"
#include "ingest/proofs.h"
#include "rules/trial.h"
#include "spool/origin.h"

/* A batch of this size is worth a transaction, and keeps readers waiting a fraction of a second. */
enum { INGEST_ARTICLES = 4096, INGEST_OCTETS = 8 << 20, INGEST_WEIGHT = 9 << 20 };

/* What became of a source's articles in this run.  One that is deferred, and judged again in the
 * same run, counts only under its final outcome. */
struct tally {
    uint64_t stored, deferred, refused[REASON_COUNT];
    uint64_t skipped;     /* of those refused for their group: the user does not keep it */
    uint64_t duplicates;  /* another source was quicker */
    uint64_t untimely;    /* failed by a clock or a manifest that is in doubt, and left unhandled */
    uint64_t turned_away; /* past LIMIT_DEFERRED_IDS, and left unhandled */
    uint64_t released;    /* deferred by earlier runs, and stored thanks to this source */
    uint64_t waived;      /* stored only because a restore waives a rule */
    uint64_t old_groups;  /* newly found to be from before key ripening, and left out */
    uint64_t manifests;   /* fetched on request and stored */
};

/* The count of refusals to show.  It leaves out articles that were only skipped. */
static inline uint64_t ingest_refused(const struct tally *tally, enum reason reason)
{
    return tally->refused[reason] - (reason == REASON_GROUP ? tally->skipped : 0);
}

void ingest_add_tally(struct tally *sum, const struct tally *part);

/* Is told of each article as it is stored, within that session.  If the session then fails, it is
 * called with NULL for all but the context. */
typedef void ingest_observer(void *context, struct spool *spool, const struct entry *entry,
                             const struct article *article);

struct ingest {
    const char *state_dir;
    struct policy policy;
    /* markdown_add_outline, or NULL: unseen-push links no layout, and its posts need none. */
    void (*add_outline)(struct buf *out, const struct article *article);
    uint64_t run;
    int64_t clock_error; /* seconds by which our clock is known to be slow; mostly 0 */
    struct proofs proofs;
    pthread_mutex_t commit_lock;
    pthread_mutex_t next_in_line; /* held while waiting for commit_lock */
    struct map awaited; /* by Group ID: not NULL while a manifest of it is deferred by this run */
    struct map woken_in_vain; /* by what they lack: how often articles were, in this run */
    struct source *sources;
    ingest_observer *observer; /* or NULL */
    void *observer_context;
};

/* A peer, a batch file, or the leaf itself. */
struct source {
    struct ingest *ingest;
    struct origin origin;
    struct tally tally;         /* others' commits change it */
    struct tally durable;       /* the tally before the transaction that is under way */
    struct msgid_list reopened; /* worth fetching after all; the owner may empty it */
    struct verdict last;        /* on the last article that it brought */
    struct prefetched prefetched;
    struct source *next;
};

void ingest_init(struct ingest *ingest, const struct config *config);

/* Frees the sources too. */
void ingest_free(struct ingest *ingest);

/* A new source, whose scope is the policy and what it is asked for.  Not for several threads. */
struct source *ingest_add_source(struct ingest *ingest, const char *name, const char *address,
                                 const char *wildmat);

/* Checks signatures and stamps.  It does not change the source, so the batch before may be in
 * commit_batch. A manifest on request that was refused before is passed over, unless retry_refused
 * is set. */
MUST_CHECK bool ingest_examine(const struct source *source, struct batch *batch, bool retry_refused,
                               struct error *error);

/* Verifies the ripening chains in examined batches, on all cores.  That can take seconds, so
 * commit.h does it, and the thread that examines is free to go on reading. */
struct commit_part;
MUST_CHECK bool ingest_prove(struct ingest *ingest, const struct commit_part *parts, size_t count,
                             struct error *error);

/* Examines and commits one article of our own, which a node has accepted.  Taking it twice is
 * harmless. */
MUST_CHECK bool ingest_own(const struct config *config, struct span raw, struct verdict *verdict,
                           struct error *error);

/* The same, judged at that node's time, by which the article was dated.  Our own clock may be
 * wrong, and an article that is not stored loses its files. */
MUST_CHECK bool ingest_own_at(const struct config *config, struct span raw, int64_t now,
                              struct verdict *verdict, struct error *error);

#endif

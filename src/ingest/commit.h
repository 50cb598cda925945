/* The second step of taking articles in: judging an examined batch in order, and storing each
 * outcome durably. */
#ifndef UNSEEN_INGEST_COMMIT_H
#define UNSEEN_INGEST_COMMIT_H

#include "ingest/ingest.h"

/* How one batch is to be judged and counted.  Zeroed, it is the ordinary way. */
struct commit_mode {
    /* The source's clock and ours disagree, so a verdict that depends on the time is not recorded.
     */
    bool clock_in_doubt;
    /* The source failed to send something that it listed, perhaps a manifest, so a verdict that
     * another manifest might change is not recorded. */
    bool has_gaps;
    /* Seconds by which the source's clock is ahead of ours.  Its articles may be dated so too. */
    int64_t clock_lead;
    /* The articles were counted when they first came, and now count only as `released`. */
    bool counted_before;
    /* The articles have not come by the public pull, which must still fetch them: see
     * spool/aside.h. */
    bool aside;
    /* A peer has listed the articles, and sees which are fetched: see aside_known_publicly. */
    bool is_public;
    bool own; /* the user has just posted them, so each gets a spare copy */
    /* With aside: the public pull never lists these articles, so only the manifests that they need
     * are marked. */
    bool outside_groups;
    bool takes_last_posts; /* as in struct trial; never in the public pull */
    /* A wildmat that the group of each listed article must match; or NULL. */
    const char *only_groups;
    /* For an export of the user's own: see rules/waivers.h. */
    enum restoring restoring;
};

/* Judges an examined batch and the deferred articles that waited for it, and stores the outcomes
 * durably.  Frees the batch. */
MUST_CHECK bool commit_batch(struct source *source, struct batch *batch, struct commit_mode mode,
                             struct error *error);

struct commit_part {
    struct source *source;
    struct commit_mode mode;
    struct batch batch;
};

/* The same for batches from several sources of one ingest, in this order and in as few transactions
 * as they need together.  count is at least 1. */
MUST_CHECK bool commit_parts(struct commit_part *parts, size_t count, struct error *error);

/* A copy of the source's tally, for use while other sources may be committing. */
struct tally commit_tally(const struct source *source);

#endif

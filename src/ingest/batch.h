/* Candidates in the order in which they are to be judged. */
#ifndef UNSEEN_INGEST_BATCH_H
#define UNSEEN_INGEST_BATCH_H

#include "rules/candidate.h"

/* Zeroed, it is empty.  It owns its candidates. */
struct batch {
    struct candidate **items;
    size_t count;
    size_t octets;
    size_t weight; /* of all that were added */
};

void batch_add(struct batch *batch, struct candidate *candidate);

/* Moves all of from to the end of batch. */
void batch_take(struct batch *batch, struct batch *from);

/* Runs candidate_examine on each, on all cores. */
void batch_examine(const struct batch *batch);

/* Leaves it empty. */
void batch_free(struct batch *batch);

#endif

/* Ripening that survives a stop.  The prover's records are appended to a file of at most 17 MB: a
 * killed process loses a second or two of work, and a power cut half a minute. */
#ifndef UNSEEN_RIPEN_WORK_H
#define UNSEEN_RIPEN_WORK_H

#include "base/error.h"
#include "ripen/chain.h"
#include "ripen/form.h"

struct work {
    const char *path; /* for one process at a time */
    struct form_group *group;

    /* Told the part of the segment that is done: first what the file held, then as it grows. */
    void (*report)(void *context, double part);
    void *context;
};

/* Adds a segment of 1 to 2^32 iterations to a verified chain that has room.  The file is taken up
 * as far as it is whole and belongs to this segment.  It stays, for the caller to remove once the
 * chain is stored. */
MUST_CHECK bool work_extend(const struct work *work, struct chain *chain, uint64_t iterations,
                            struct error *error);

/* The part of that segment which the file holds, judged by its size alone: for showing, also while
 * another process is at work.  0 if there is no such file. */
double work_part_done(const char *path, const struct chain *chain, uint64_t iterations);

#endif

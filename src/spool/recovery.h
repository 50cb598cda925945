/* The ways out of a damaged spool. */
#ifndef UNSEEN_SPOOL_RECOVERY_H
#define UNSEEN_SPOOL_RECOVERY_H

#include "base/log.h"
#include "base/span.h"

#include <stdint.h>

struct recovery {
    /* Set these. */
    const char *state_dir;
    const struct log *log;

    bool has_spool;
    uint64_t bad_pages;
    uint64_t articles; /* in the new spool */
    uint64_t lost;     /* articles that it lacks; each gets its old number if it comes again */
    uint64_t letters, lost_letters;
    bool has_gaps; /* both copies of a table are damaged, so more may be lost than is counted */
    char *damaged; /* the folder where the old spool is kept; NULL if it was sound.  Free it */
};

/* Replaces the spool with one that is built from all that can be read of it.  After a failure or a
 * crash the spool is either the old one or the new.  It holds the spool's lock throughout, and
 * needs room on the disk for both. */
MUST_CHECK bool recovery_run(struct recovery *recovery, struct error *error);

/* Visits each article that arrived after `sequence` and is still whole, in order, until visit
 * returns false.  It changes nothing. */
MUST_CHECK bool recovery_read_articles(const char *state_dir, uint64_t sequence,
                                       bool (*visit)(void *context, struct span raw), void *context,
                                       struct error *error);

#endif

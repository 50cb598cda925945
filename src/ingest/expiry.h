/* Takes out what has outlived the smaller of the leaf's and its group's retention.  A group's state
 * stays: its manifest, the key updates of its last two epochs, its pins in force and their posts.
 */
#ifndef UNSEEN_INGEST_EXPIRY_H
#define UNSEEN_INGEST_EXPIRY_H

#include "rules/policy.h"

struct expiry {
    const char *state_dir;
    const struct policy *policy;
    bool clock_trusted; /* without it, only the articles of removed groups go */

    uint64_t articles; /* taken out */
    uint64_t given_up; /* deferred articles whose wait ran out */
};

/* Writes nothing if nothing is due.  Works on a full disk. */
bool expiry_run(struct expiry *expiry, struct error *error);

#endif

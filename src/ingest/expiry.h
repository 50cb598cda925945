/* Takes out what has outlived the smaller of the leaf's and its group's retention, and the articles
 * of groups that were removed or that "keep" no longer covers.  Then it gives the room back.
 *
 * A group's state stays: its manifest, the key updates of its last two epochs, its pins in force
 * and their posts.  So does the user's own data: own and archived posts, and replies to the user.
 */
#ifndef UNSEEN_INGEST_EXPIRY_H
#define UNSEEN_INGEST_EXPIRY_H

#include "rules/policy.h"

struct expiry {
    const char *state_dir;
    const struct policy *policy;
    bool clock_trusted;    /* without it, nothing goes for its age */
    int64_t no_later_than; /* unless it is 0, the time to go by if our clock is past it */
    bool is_requested;     /* by the user, so it gives room back even if nothing is due */

    uint64_t articles; /* taken out */
    uint64_t given_up; /* deferred articles whose wait ran out */
};

/* Writes nothing if nothing is due.  Works on a full disk. */
bool expiry_run(struct expiry *expiry, struct error *error);

#endif

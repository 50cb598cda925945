/* What must be fetched about the people whom the user follows or has looked up, because the public
 * pull does not bring it:
 *
 *     once, for a new follow    the profile, the avatar, and the feed's manifest and old pins
 *     for "whois --fetch"       the profile and the avatar
 *     for a share               the shared post, if it has not come
 *     once a day                a followed person's profile, if "groups" leaves it out
 *
 * The entries of a group that "groups" or "keep" has left out are for pull/subscribed.h and
 * pull/past.h. */
#ifndef UNSEEN_PULL_FOLLOW_PLAN_H
#define UNSEEN_PULL_FOLLOW_PLAN_H

#include "config/config.h"
#include "peer/request.h"
#include "pull/cover.h"

/* Set the first three and zero the rest. */
struct follow_plan {
    const struct config *config;
    const struct carries *carries; /* of the peer that will be asked */
    int64_t now;

    struct manifest_request *manifests;
    size_t manifest_count;
    struct fingerprints pinning;       /* whose feed@ is asked for its state */
    struct fingerprints followed;      /* whose feed@ is to be recorded as asked for */
    struct msgid_list targets, shares; /* the shared posts, and the shares that name them */
    struct fingerprints looked_up;     /* the keys that whois has asked for */
};

/* Call follow_plan_free either way. */
MUST_CHECK bool follow_plan_make(struct follow_plan *plan, struct error *error);
void follow_plan_free(struct follow_plan *plan);

bool follow_plan_is_empty(const struct follow_plan *plan);

/* Records that a peer has answered all of it, so that the next plan leaves it out. */
MUST_CHECK bool follow_plan_record(const struct follow_plan *plan, struct error *error);

#endif

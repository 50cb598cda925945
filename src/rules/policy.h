/* What this leaf's user chooses about which articles to take. */
#ifndef UNSEEN_RULES_POLICY_H
#define UNSEEN_RULES_POLICY_H

#include "config/config.h"
#include "spool/groups.h"

/* Raise this with any change to a verdict: what the old rules refused is then fetched again. */
#ifndef RULES_VERSION
#define RULES_VERSION 1
#endif

struct policy {
    const char *keep; /* a wildmat, which belongs to the configuration */
    int64_t retention_days;
    int min_pow;
    int min_ripe; /* a level, or CHAIN_UNRIPE */
};

struct policy policy_of(const struct config *config);

/* Adds text that differs whenever the verdicts may. */
void policy_describe(const struct policy *policy, struct buf *out);

bool policy_keeps(const struct policy *policy, struct span group);

/* The earliest date inside the group's window, or with NULL inside the leaf's. */
int64_t policy_window(const struct policy *policy, const struct group *group, int64_t now);

/* Until when to remember an ID that is gone or refused now: as long as a listing may have it. */
int64_t policy_memory(const struct policy *policy, int64_t now);

#endif

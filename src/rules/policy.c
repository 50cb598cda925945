#include "rules/policy.h"

#include "base/clock.h"
#include "nntp/wildmat.h"

struct policy policy_of(const struct config *config)
{
    return (struct policy){
        .keep = config->keep,
        .retention_days = config->retention_days,
        .min_pow = config->min_pow,
        .min_ripe = config->min_ripe == CONFIG_UNRIPE ? CHAIN_UNRIPE : config->min_ripe,
    };
}

void policy_describe(const struct policy *policy, struct buf *out)
{
    buf_printf(out, "rules=%d keep=%s days=%lld pow=%d ripe=%d", RULES_VERSION, policy->keep,
               (long long)policy->retention_days, policy->min_pow, policy->min_ripe);
}

bool policy_keeps(const struct policy *policy, struct span group)
{
    /* Nothing could be verified without the authors' chains. */
    return group_id_named(group, "ripe") || wildmat_match(span_of(policy->keep), group);
}

int64_t policy_window(const struct policy *policy, const struct group *group, int64_t now)
{
    int64_t days = policy->retention_days;
    return now - (group && group->retention_days < days ? group->retention_days : days) * DAY;
}

int64_t policy_memory(const struct policy *policy, int64_t now)
{
    return now + (policy->retention_days + 2) * DAY;
}

#include "rules/policy.h"

#include "article/report.h"
#include "base/clock.h"
#include "files/archived.h"
#include "identity/identity.h"
#include "nntp/wildmat.h"
#include "people/hierarchy.h"
#include "people/registrar.h"

struct policy policy_of(const struct config *config)
{
    return (struct policy){
        .keep = config->keep,
        .archive = config->archive,
        .old_groups = config->old_groups,
        .names_group = config->names_group,
        .root_list_group = config->root_list_group,
        .retention_days = config->retention_days,
        .min_pow = config->min_pow,
        .min_ripe = config->min_ripe == CONFIG_UNRIPE ? CHAIN_UNRIPE : config->min_ripe,
    };
}

bool policy_load_choices(struct policy *policy, const char *state_dir, struct error *error)
{
    return choices_load(&policy->choices, state_dir, error);
}

void policy_free(struct policy *policy)
{
    choices_free(&policy->choices);
}

bool policy_load_user(struct policy *policy, const char *state_dir, struct error *error)
{
    struct error why;
    enum identity_status status = identity_public(state_dir, IDENTITY_AUTHOR, &policy->user, &why);
    if (status == IDENTITY_FAILED)
        *error = why;
    policy->has_user = status == IDENTITY_FOUND;
    return status != IDENTITY_FAILED;
}

bool policy_archives(const struct policy *policy, struct span group)
{
    return policy->archive && wildmat_match(span_of(policy->archive), group);
}

bool policy_spares_own(const struct policy *policy, const struct key *author,
                       enum article_kind kind)
{
    return policy->has_user && key_equal(author, &policy->user) &&
           (article_kind_is_readable(kind) || kind == KIND_ENCRYPTED);
}

bool policy_spares(const struct policy *policy, struct spool *spool, const struct article *article)
{
    return policy_spares_own(policy, &article->author, article->kind) ||
           archived_has(&policy->choices, spool, article);
}

void policy_describe(const struct policy *policy, struct buf *out)
{
    buf_printf(out, "rules=%d days=%lld pow=%d ripe=%d", RULES_VERSION,
               (long long)policy->retention_days, policy->min_pow, policy->min_ripe);
    if (policy->old_groups)
        buf_printf(out, " old=%s", policy->old_groups);
}

bool policy_keeps(const struct policy *policy, struct span group)
{
    /* Nothing could be verified without the authors' chains, and no name without the registrar. */
    return group_id_named(group, "ripe") || span_is(group, policy->names_group) ||
           choices_keeps(&policy->choices, policy->keep, group);
}

bool policy_stores(const struct policy *policy, struct spool *spool, struct span group)
{
    return policy_keeps(policy, group) || report_is_channel(group) ||
           hierarchy_is_list_channel(spool, policy->root_list_group, group) ||
           (group.len &&
            span_is(group, registrar_find(spool, policy->names_group).council_id.text));
}

int64_t policy_window(const struct policy *policy, const struct group *group, int64_t now)
{
    int64_t days = policy->retention_days;
    return now - (group && group->retention_days < days ? group->retention_days : days) * DAY;
}

int64_t policy_horizon(const struct policy *policy, int64_t now)
{
    return now - (2 * policy->retention_days + 1) * DAY;
}

int64_t policy_memory_of(const struct policy *policy, int64_t date, int64_t now)
{
    int64_t expires = date + policy->retention_days * DAY;
    return policy_memory(policy, expires > now ? expires : now);
}

int64_t policy_memory(const struct policy *policy, int64_t now)
{
    return now + (policy->retention_days + 2) * DAY;
}

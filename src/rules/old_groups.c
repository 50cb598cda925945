#include "rules/old_groups.h"

#include "nntp/wildmat.h"
#include "rules/rulebook.h"
#include "rules/transfers.h"

/* The end of 22 October 2026, the day of that release. */
#define RIPENING_BEGAN INT64_C(1792713600)

static bool may_be_old(const struct trial *trial)
{
    const struct article *article = trial->article;
    /* Only the owner can sign a group's state, and may have gone on using an old client. */
    return !article->ripening.len && !group_id_key_bound(article->group) &&
           (article->date < RIPENING_BEGAN || trial->rules->state == STATE_ALWAYS);
}

bool old_groups_exempt(const struct trial *trial)
{
    struct span named = span_of(trial->policy->old_groups), group = trial->article->group;
    return named.len && may_be_old(trial) &&
           (wildmat_match(named, group) || wildmat_match(named, group_id_name(group)));
}

bool old_groups_would_help(const struct trial *trial, struct verdict verdict)
{
    const struct candidate *candidate = trial->candidate;
    return (verdict.reason == REASON_RIPENING || verdict.reason == REASON_POSTAGE) &&
           candidate->manifest && candidate->manifest->has_owner &&
           !(trial->group && trial->group->has_manifest) && may_be_old(trial) &&
           candidate->postage >= trial->policy->min_pow &&
           verdict_ok(transfers_check(trial->article, candidate->manifest));
}

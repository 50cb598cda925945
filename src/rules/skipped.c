#include "rules/skipped.h"

#include "rules/rulebook.h"
#include "rules/transfers.h"
#include "spool/known.h"

#define NOT_KEPT "the setting \"keep\" leaves its group out"
#define UNSUBSCRIBED "you have unsubscribed from its group"

struct verdict skipped_check(struct trial *trial)
{
    struct span group = trial->article->group;
    if (policy_stores(trial->policy, trial->spool, group))
        return VERDICT_OK;
    bool unsubscribed = choices_has_group(&trial->policy->choices, CHOICE_UNSUBSCRIBED, group);
    struct verdict verdict = verdict_refuse(REASON_GROUP, unsubscribed ? UNSUBSCRIBED : NOT_KEPT);
    verdict.skipped = true;
    return verdict;
}

bool skipped_is_detail(struct span detail)
{
    return span_is(detail, NOT_KEPT) || span_is(detail, UNSUBSCRIBED);
}

/* Only what the manifest itself proves is checked.  Its author's ripeness and a council's quorum
 * would take more fetching, and are checked once the user subscribes. */
static bool is_plausible(const struct trial *trial, const struct manifest *next)
{
    const struct article *article = trial->article;
    if (!group_id_valid(article->group) || trial->candidate->postage < trial->policy->min_pow ||
        next->local ||
        (group_id_key_bound(article->group) && !group_id_named(article->group, "feed")))
        return false;
    return !next->has_owner || verdict_ok(transfers_check(article, next));
}

static bool supersedes(const struct manifest *next, const struct manifest *known)
{
    if (next->has_owner != known->has_owner)
        return next->has_owner;
    if (next->transfers != known->transfers)
        return next->transfers > known->transfers;
    return next->serial != known->serial ? next->serial > known->serial : next->date > known->date;
}

void skipped_note(const struct trial *trial)
{
    const struct article *article = trial->article;
    const struct manifest *next = trial->candidate->manifest;
    if (next ? !is_plausible(trial, next) : !trial->rules->removes_group)
        return;
    struct manifest *known = known_manifest(trial->spool, article->group);
    if (next && (!known || supersedes(next, known)))
        known_put(trial->spool, article->group, article->raw);
    else if (!next && known && manifest_owned_by(known, &article->author))
        known_remove(trial->spool, article->group);
    manifest_free(known);
}

#include "rules/admission.h"

#include "article/tags.h"
#include "base/clock.h"
#include "rules/pins.h"
#include "rules/replies.h"
#include "rules/rulebook.h"

struct verdict admission_check_tags(struct trial *trial)
{
    return verdict_require(tags_valid(trial->article->tags) &&
                               tags_valid_languages(trial->article->language),
                           REASON_SYNTAX, "its Tags or Content-Language is malformed");
}

struct verdict admission_check_date(struct trial *trial)
{
    if (!trial->article->dated)
        return verdict_refuse(REASON_DATE, "its Date cannot be read");
    if (trial->article->date > trial->now + trial->peer_lead + HOUR)
        return verdict_refuse_by_clock(REASON_DATE, "it was dated over an hour ahead");
    return VERDICT_OK;
}

struct verdict admission_check_new(struct trial *trial)
{
    struct entry entry;
    if (!articles_find(trial->spool, &trial->article->id, &entry))
        return VERDICT_OK;
    /* Leaves that have forgotten an old article refuse it, and a node must see no difference. */
    struct verdict aged =
        trial->is_public && trial->manifest ? admission_check_window(trial) : VERDICT_OK;
    return verdict_ok(aged) ? verdict_refuse(REASON_DUPLICATE, "it has been here before") : aged;
}

struct verdict admission_check_size(struct trial *trial)
{
    const struct article *article = trial->article;
    return verdict_require(article->kind != KIND_MANIFEST ||
                               article->raw.len <= group_id_manifest_cap(article->group),
                           REASON_SIZE, "the manifest is too large for a group of its sort");
}

struct verdict admission_check_carried(struct trial *trial)
{
    struct span group = trial->article->group;
    if (trial->group && trial->group->removed)
        return verdict_refuse(REASON_GROUP, "its group was removed by the owner");
    bool pictures = group_id_named(group, "avatar") || span_ends(group_id_name(group), ".emoji");
    return verdict_require(!pictures || !group_id_valid(group), REASON_GROUP,
                           "pictures and groups of emoji are not carried");
}

struct verdict admission_check_manifest(struct trial *trial)
{
    if (!trial->manifest) {
        struct verdict verdict = verdict_defer(LACK_MANIFEST);
        verdict.by_clock = trial->group && trial->group->has_manifest;
        return verdict;
    }
    return verdict_require(trial->manifest->type != GROUP_STATE, REASON_PERMISSION,
                           "a state group holds nothing but its manifest");
}

struct verdict admission_check_window(struct trial *trial)
{
    if (trial->preview || trial->rules->state == STATE_ALWAYS ||
        trial->article->date >= policy_window(trial->policy, trial->group, trial->now) ||
        pins_would_keep(trial))
        return VERDICT_OK;
    /* An export holds what expiry spared.  From a peer, so old a post may have been cancelled. */
    if (trial->restoring != RESTORING_NO &&
        (policy_archives(trial->policy, trial->article->group) ||
         policy_spares(trial->policy, trial->spool, trial->article) ||
         (trial->policy->has_user &&
          replies_answers(trial->spool, trial->article, &trial->policy->user))))
        return VERDICT_OK;
    return verdict_refuse_by_clock(REASON_DATE, "it is older than the retention period");
}

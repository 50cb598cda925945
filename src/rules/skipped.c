#include "rules/skipped.h"

#include "rules/councils.h"
#include "rules/manifests.h"
#include "rules/pins.h"
#include "rules/rulebook.h"
#include "spool/deferred.h"
#include "spool/known.h"
#include "spool/lists.h"
#include "spool/relations.h"
#include "spool/skips.h"

#define NOT_KEPT "the setting \"keep\" leaves its group out"
#define UNSUBSCRIBED "you have unsubscribed from its group"

/* A post that local.timeline shows for a share's sake, its edits and its cancel, and the manifest
 * that they are judged by. */
static bool is_for_timeline(const struct trial *trial)
{
    const struct article *article = trial->article;
    if (!lists_find_source(trial->spool, LIST_TIMELINE, article->group, &(struct list_source){0}))
        return false;
    struct msgid first = article_first_version(article), cancelled = msgid_of(article->argument);
    return article->kind == KIND_MANIFEST ||
           relations_count(trial->spool, RELATION_SHARED, &first, 1) ||
           relations_count(trial->spool, RELATION_SHARED, &article->id, 1) ||
           (span_is(article->verb, "cancel") &&
            lists_number(trial->spool, LIST_TIMELINE, &cancelled));
}

/* Which manifest of a council counts depends on all the members' copies, so those are stored in any
 * case.  This leaves out a group that is known already, such as one that has an owner. */
static bool is_for_council(const struct trial *trial)
{
    struct span group = trial->article->group;
    return councils_is_copy(trial->candidate) && !known_has(trial->spool, group) &&
           !known_is_removed(trial->spool, group);
}

struct verdict skipped_check(struct trial *trial)
{
    struct span group = trial->article->group;
    if (policy_stores(trial->policy, trial->spool, group) || is_for_timeline(trial) ||
        is_for_council(trial))
        return VERDICT_OK;
    bool unsubscribed = choices_has_group(&trial->policy->choices, CHOICE_UNSUBSCRIBED, group);
    struct verdict verdict = verdict_refuse(REASON_GROUP, unsubscribed ? UNSUBSCRIBED : NOT_KEPT);
    verdict.skipped = true;
    return verdict;
}

/* Whether a leaf that had stored the group's pins would take the article, old as it is.  Anyone can
 * pin any ID, and the date is checked before the author's rights, so this must pass nothing that
 * takes effect. */
static bool is_old_pinned_post(const struct trial *trial)
{
    const struct article *article = trial->article;
    return !trial->rules->verb && article->dated &&
           article->date < policy_window(trial->policy, trial->group, trial->now) &&
           skips_is_pinned(trial->spool, &article->id);
}

/* Whether the article may have failed only because the group's earlier ones were skipped too. */
static bool is_for_want_of_others(const struct trial *trial, const struct manifest *current,
                                  struct verdict verdict)
{
    const struct manifest *next = trial->candidate->manifest;
    if (verdict.reason == REASON_LATER)
        return verdict.lack != LACK_MANIFEST && verdict.lack != LACK_CHAIN;
    if (verdict.reason == REASON_PERMISSION)
        return next && next->council && next->serial > 1 && !(current && current->has_owner);
    return verdict.reason == REASON_DATE && is_old_pinned_post(trial);
}

static void take_effect(struct trial *trial, const struct manifest *current)
{
    const struct article *article = trial->article;
    const struct manifest *next = trial->candidate->manifest;
    struct msgid group = msgid_of(article->group);
    if (trial->rules->removes_group)
        known_mark_removed(trial->spool, article->group);
    else if (next && trial->candidate->postage >= trial->policy->min_pow &&
             manifests_supersedes(next, current))
        known_put(trial->spool, article->group, article->raw);
    if (next || trial->rules->removes_group)
        deferred_wake(trial->spool, &group);
    if (trial->rules->sets && trial->rules->state == STATE_WHILE_IN_FORCE &&
        !skips_find(trial->spool, &article->id, NULL)) {
        struct msgid post = msgid_of(article->argument);
        skips_note_pinned(trial->spool, &post);
        pins_reopen(trial);
    }
}

struct verdict skipped_judge(struct trial *trial, struct verdict skipped,
                             struct verdict (*check)(struct trial *trial))
{
    struct span id = trial->article->group;
    struct group *held = trial->group;
    struct manifest *known = known_manifest(trial->spool, id);
    struct group as_if_kept = {.index = held ? held->index : UINT32_MAX,
                               .removed = known_is_removed(trial->spool, id),
                               .retention_days = known ? known->retention_days : 0};
    SPAN_COPY(as_if_kept.id.text, id);
    if (known || as_if_kept.removed)
        trial->group = &as_if_kept;
    if (known)
        trial->manifest = group_id_key_bound(id) && trial->now >= known->expires ? NULL : known;
    const struct manifest *current = trial->manifest;

    struct verdict verdict = check(trial);
    if (verdict_ok(verdict) || trial->withdrawn != FATE_HELD ||
        is_for_want_of_others(trial, current, verdict)) {
        take_effect(trial, current);
        verdict = skipped;
    }
    /* A refusal may be our mistake, made for want of the group's other articles. */
    if (verdict.skipped || (current && verdict.reason == REASON_PERMISSION))
        skips_note_group(trial->spool, id, &trial->article->id);
    manifest_free(known);
    trial->group = held;
    trial->manifest = NULL;
    return verdict;
}

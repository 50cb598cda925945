#include "rules/rules.h"

#include "rules/admission.h"
#include "rules/avatars.h"
#include "rules/cancels.h"
#include "rules/comments.h"
#include "rules/councils.h"
#include "rules/edits.h"
#include "rules/fees.h"
#include "rules/files.h"
#include "rules/manifests.h"
#include "rules/pins.h"
#include "rules/posting.h"
#include "rules/rulebook.h"
#include "rules/skipped.h"
#include "rules/waivers.h"
#include "spool/deferred.h"
#include "spool/known.h"

typedef struct verdict check(struct trial *trial);

/* Makes the checks in turn, up to the first that does not pass. */
#define IN_TURN(trial, ...) in_turn(trial, (check *const[]){__VA_ARGS__, NULL})

static struct verdict in_turn(struct trial *trial, check *const *checks)
{
    struct verdict verdict = VERDICT_OK;
    for (; *checks && verdict_ok(verdict); checks++)
        verdict = (*checks)(trial);
    return verdict;
}

static struct verdict check_post(struct trial *trial)
{
    return IN_TURN(trial, posting_check_page, edits_check, cancels_check_target,
                   edits_check_replaced, posting_check, comments_check_thread);
}

/* The checks of the article's own row, and those that come before them in a group. */
static struct verdict check_kind(struct trial *trial)
{
    const struct kind_rules *rules = trial->rules;
    if (rules->stands_alone)
        return rules->check(trial);
    return IN_TURN(trial, admission_check_manifest, admission_check_window, files_check, fees_check,
                   rules->verb ? rules->check : check_post);
}

/* Whether another manifest of the group might have let the article in. */
static bool manifest_may_be_why(const struct trial *trial, enum reason reason)
{
    const struct manifest *manifest = trial->manifest;
    const struct policy *policy = trial->policy;
    if (!manifest || trial->article->kind == KIND_MANIFEST)
        return false;
    return reason == REASON_PERMISSION ||
           (reason == REASON_POSTAGE && manifest->min_pow > policy->min_pow) ||
           (reason == REASON_RIPENING && manifest->min_ripe > policy->min_ripe) ||
           (reason == REASON_DATE && manifest->retention_days < policy->retention_days);
}

static struct verdict check_all(struct trial *trial)
{
    struct verdict verdict =
        IN_TURN(trial, admission_check_tags, admission_check_date, admission_check_new,
                admission_check_size, admission_check_carried, check_kind);
    verdict.by_manifest =
        trial->withdrawn == FATE_HELD && manifest_may_be_why(trial, verdict.reason);
    verdict.by_newer_manifest = verdict.by_manifest && trial->manifest->serial > 1 &&
                                trial->manifest->date >= trial->article->date;
    return verdict;
}

static void take_effect(struct trial *trial)
{
    if (!trial->rules->verb) {
        comments_apply(trial);
        edits_apply(trial);
        pins_reconsider(trial, &trial->article->id);
    }
    if (trial->rules->apply)
        trial->rules->apply(trial);
}

static void wake_waiting(const struct trial *trial)
{
    if (!deferred_count(trial->spool))
        return;
    deferred_wake(trial->spool, &trial->article->id);
    for (size_t i = 0; i < trial->versions.count; i++)
        deferred_wake(trial->spool, &trial->versions.ids[i]);
    if (trial->rules->wakes_group) {
        struct msgid group = msgid_of(trial->article->group);
        deferred_wake(trial->spool, &group);
    }
}

static bool is_shown(const struct trial *trial)
{
    return trial->candidate->manifest ? manifests_is_shown(trial)
                                      : article_kind_is_readable(trial->article->kind);
}

static void begin(struct trial *trial)
{
    trial->article = &trial->candidate->article;
    trial->rules = rulebook_find(trial->article);
    trial->group = groups_find(trial->spool, trial->article->group);
    trial->manifest = manifests_in_force(trial->spool, trial->group, trial->now);
}

static struct verdict judge_kept(struct trial *trial)
{
    struct verdict verdict = waivers_check(trial, check_all);
    if (verdict_ok(verdict)) {
        trial->group = groups_add(trial->spool, trial->article->group, trial->now);
        trial->entry =
            articles_add(trial->spool, trial->group, trial->article, is_shown(trial), trial->now);
        take_effect(trial);
        wake_waiting(trial);
        if (trial->candidate->manifest)
            known_remove(trial->spool, trial->article->group);
    } else if (trial->withdrawn != FATE_HELD) {
        articles_note_gone(trial->spool, trial->group, trial->article, trial->withdrawn,
                           policy_memory_of(trial->policy, trial->article->date, trial->now));
        pins_reconsider(trial, &trial->article->id);
        wake_waiting(trial);
    }
    return verdict;
}

struct verdict rules_judge(struct trial *trial)
{
    if (!verdict_ok(trial->candidate->verdict))
        return trial->candidate->verdict;
    begin(trial);
    avatars_note(trial);
    struct verdict verdict = skipped_check(trial);
    verdict = verdict.skipped ? skipped_judge(trial, verdict, check_all) : judge_kept(trial);
    manifest_free(trial->predecessor);
    trial->manifest = trial->predecessor = NULL;
    return verdict;
}

struct verdict rules_preview(struct spool *spool, const struct policy *policy, int64_t now,
                             const struct article *article)
{
    struct candidate draft = {.article = *article};
    if (article->kind == KIND_MANIFEST)
        draft.manifest = manifest_parse(article, &draft.manifest_verdict);
    struct trial trial = {
        .spool = spool, .policy = policy, .now = now, .candidate = &draft, .preview = true};
    begin(&trial);
    struct verdict verdict = IN_TURN(&trial, admission_check_tags, admission_check_size,
                                     skipped_check, admission_check_carried, check_kind);
    manifest_free(trial.predecessor);
    manifest_free(draft.manifest);
    return verdict;
}

void rules_add_lacked(struct buf *out, const struct article *article, enum lack lack)
{
    switch (lack) {
    case LACK_CHAIN:
        buf_add_text(out, group_id_make("ripe", &article->author).text);
        break;
    case LACK_ROOT:
        buf_add(out, article->verb.len ? article->argument : article_root(article));
        break;
    case LACK_TARGET:
        buf_add(out, article_parent(article));
        break;
    case LACK_LINK:
        councils_add_lacked(out, article);
        break;
    default:
        buf_add(out, article->group);
    }
}

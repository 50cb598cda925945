#include "rules/manifests.h"

#include "article/advice.h"
#include "article/json.h"
#include "article/profile.h"
#include "base/clock.h"
#include "rules/councils.h"
#include "rules/fees.h"
#include "rules/files.h"
#include "rules/pins.h"
#include "rules/transfers.h"
#include "spool/decisions.h"
#include "spool/deferred.h"

enum { MAX_STATE_CHARACTERS = 22528, MAX_LIFETIME_DAYS = 730, FEW_MARKERS = 64 };

const struct manifest *manifests_in_force(struct spool *spool, struct group *group, int64_t now)
{
    if (group && now >= group->expires && group_id_key_bound(span_of(group->id.text)))
        return NULL;
    return groups_manifest(spool, group);
}

static bool suits_its_name(struct span group, const struct manifest *next)
{
    bool channel = next->type == GROUP_CHANNEL, pages = span_is(next->view, "pages");
    const json_t *state = json_object_get(next->json, "state");
    if ((pages && !channel) || (group_id_named(group, "site") && !pages) ||
        (group_id_named(group, "feed") && !(channel && span_is(next->view, "feed"))))
        return false;
    if (next->type != GROUP_STATE)
        return !group_id_named(group, "state");
    return group_id_named(group, "state") && json_span(state).len &&
           json_is_text(state, MAX_STATE_CHARACTERS);
}

static struct verdict check_shape(const struct article *article, const struct manifest *next)
{
    if (!suits_its_name(article->group, next))
        return verdict_refuse(REASON_SYNTAX, "the manifest's type or view does not suit its name");
    return verdict_require(!group_id_key_bound(article->group) ||
                               next->expires <= next->date + MAX_LIFETIME_DAYS * DAY,
                           REASON_SYNTAX, "the manifest must expire within 730 days");
}

static struct verdict check_succession(const struct trial *trial, const struct manifest *next)
{
    const struct manifest *current = trial->manifest;
    if (next->local)
        return verdict_refuse(REASON_GROUP, "the group is local to another node");
    if (current && current->type != next->type)
        return verdict_refuse(REASON_PERMISSION, "a manifest may not change its group's type");
    /* A link of a council's chain is needed for as long as the group is. */
    if (trial->now >= next->expires && !next->council)
        return verdict_refuse_by_clock(REASON_GROUP, "the manifest has expired");
    if (current && next->type == GROUP_STATE && next->date - current->date < HOUR)
        return verdict_refuse(REASON_RATE, "a state may change only once an hour");
    return verdict_require(!span_is(next->view, "pages"), REASON_GROUP, "sites are not carried");
}

static struct verdict check_chain(const struct trial *trial, const struct manifest *next)
{
    if (!next->chain)
        return verdict_refuse(REASON_SYNTAX, "its ripening chain is missing or malformed");
    const struct chain *held = trial->manifest ? trial->manifest->chain : NULL;
    if (held && chain_shared(next->chain, held) < held->count)
        return verdict_refuse(REASON_RIPENING, "its chain does not extend the one held");
    return fees_check_proof(trial);
}

static struct verdict check_contents(const struct trial *trial, const struct manifest *next)
{
    struct span group = trial->article->group;
    const json_t *profile = json_object_get(next->json, "profile");
    if (json_object_get(next->json, "avatar") || json_object_get(next->json, "emoji") ||
        (profile && !(group_id_named(group, "profile") && profile_valid(profile))))
        return verdict_refuse(REASON_SYNTAX, "its profile or picture is malformed or misplaced");
    if (group_id_named(group, "ripe"))
        return check_chain(trial, next);
    return verdict_require(!json_object_get(next->json, "ripening"), REASON_SYNTAX,
                           "a ripening chain belongs in a ripe@ group");
}

static struct verdict check_manifest(struct trial *trial)
{
    const struct manifest *next = trial->candidate->manifest;
    if (!next)
        return trial->candidate->manifest_verdict;
    struct verdict verdict = advice_check(next);
    if (verdict_ok(verdict) && next->has_owner)
        verdict = transfers_check(trial->article, next);
    if (verdict_ok(verdict))
        verdict = check_shape(trial->article, next);
    if (verdict_ok(verdict))
        verdict = check_succession(trial, next);
    return verdict_ok(verdict) ? check_contents(trial, next) : verdict;
}

struct verdict manifests_check(struct trial *trial)
{
    struct verdict verdict = councils_check(trial);
    if (verdict_ok(verdict))
        verdict = files_check(trial);
    if (verdict_ok(verdict))
        verdict = fees_check(trial);
    return verdict_ok(verdict) ? check_manifest(trial) : verdict;
}

bool manifests_supersedes(const struct manifest *next, const struct manifest *current)
{
    if (!current)
        return true;
    if (next->has_owner != current->has_owner)
        return next->has_owner;
    if (next->transfers != current->transfers)
        return next->transfers > current->transfers;
    return next->serial != current->serial ? next->serial > current->serial
                                           : msgid_compare(&next->id, &current->id) < 0;
}

bool manifests_is_shown(const struct trial *trial)
{
    struct span group = trial->article->group;
    return trial->candidate->manifest->has_owner &&
           manifests_supersedes(trial->candidate->manifest, trial->manifest) &&
           (!group_id_key_bound(group) || group_id_named(group, "feed"));
}

void manifests_decide_anew(struct spool *spool, struct group *group)
{
    decisions_remake(spool, group);
    pins_reconsider_all(spool, group);
}

void manifests_make_current(struct trial *trial, const struct manifest *manifest)
{
    struct group *group = trial->group;
    const struct manifest *before = groups_manifest(trial->spool, group);
    bool same_moderators = before && manifest_same_moderators(before, manifest);
    if (group->has_manifest)
        articles_hide(trial->spool, group, &group->manifest_id);
    trial->manifest = manifest;
    groups_set_manifest(group, manifest);
    if (same_moderators)
        return;
    /* Else a run of manifests would cost their number times that of the markers. */
    trial->undecided = decisions_exceed(trial->spool, group, FEW_MARKERS);
    if (!trial->undecided)
        manifests_decide_anew(trial->spool, group);
}

void manifests_apply(struct trial *trial)
{
    if (councils_is_copy(trial->candidate)) {
        councils_apply(trial);
        return;
    }
    if (manifests_supersedes(trial->candidate->manifest, trial->manifest))
        manifests_make_current(trial, trial->candidate->manifest);
    struct msgid group = msgid_of(trial->article->group);
    deferred_wake(trial->spool, &group);
}

#include "rules/pins.h"

#include "article/attachment.h"
#include "base/map.h"
#include "rules/cancels.h"
#include "rules/markers.h"
#include "rules/rulebook.h"
#include "spool/aside.h"
#include "spool/lineage.h"
#include "spool/refusals.h"

enum { MAX_KEPT_BLOB_OCTETS = 8 << 20 };

/* Whether the target is cancelled, which takes its pin out of force.  Whether a cancel is valid
 * depends on the target's author.  If we never saw the target, that is `author`, or NULL for
 * anyone. */
static bool is_withdrawn(struct spool *spool, struct group *group, const struct msgid *target,
                         const struct key *author)
{
    struct entry entry;
    if (!articles_find(spool, target, &entry))
        return cancels_withdraw(spool, group, target, author);
    return entry.fate == FATE_CANCELLED ||
           (entry.fate != FATE_HELD && cancels_withdraw(spool, group, target, &entry.author));
}

/* Newest first. */
struct in_force {
    size_t count;
    struct marker pins[MANIFEST_MAX_PINS];
};

static struct in_force find_in_force(struct spool *spool, struct group *group)
{
    struct in_force found = {0};
    struct ranked place = {0};
    for (struct marker pin; decisions_next_standing(spool, group, &place, &pin);) {
        const struct manifest *manifest = groups_manifest(spool, group);
        if (!manifest || found.count == manifest->max_pins)
            break;
        if (!is_withdrawn(spool, group, &pin.target, NULL))
            found.pins[found.count++] = pin;
    }
    return found;
}

/* Whether a pin that decides on its target would be in force, were the article on trial held. */
static bool has_place(const struct trial *trial, const struct in_force *others,
                      const struct marker *pin)
{
    size_t newer = 0;
    for (size_t i = 0; i < others->count; i++)
        newer += !msgid_equal(&others->pins[i].target, &pin->target) &&
                 decisions_is_newer(&others->pins[i], pin);
    /* On trial is the target itself, or else a moderator's pin of it.  Either way, only a cancel by
     * that author or by a moderator is known to be valid. */
    return newer < trial->manifest->max_pins &&
           !is_withdrawn(trial->spool, trial->group, &pin->target, &trial->article->author);
}

static bool would_keep_pin(const struct trial *trial, const struct in_force *others)
{
    struct marker pin = decisions_marker_of(trial->article, true);
    struct versions replaced = article_versions(trial->article);
    return trial->rules->sets && manifest_moderated_by(trial->manifest, &trial->article->author) &&
           decisions_would_decide(trial->spool, trial->group, &pin, &replaced) &&
           has_place(trial, others, &pin);
}

static bool is_edit_of(const struct trial *trial, const struct msgid *target)
{
    struct versions versions = article_versions(trial->article);
    struct entry current;
    return article_versions_have(&versions, target) ||
           (lineage_resolve(trial->spool, trial->group->index, target, &current) == STANDING_HELD &&
            article_versions_have(&versions, &current.id));
}

bool pins_would_keep(const struct trial *trial)
{
    struct in_force found = find_in_force(trial->spool, trial->group);
    struct marker pin;
    if (trial->rules->verb)
        return trial->rules->state == STATE_WHILE_IN_FORCE && would_keep_pin(trial, &found);
    for (size_t i = 0; i < found.count; i++)
        if (is_edit_of(trial, &found.pins[i].target))
            return true;
    return decisions_find_pin(trial->spool, trial->group, &trial->article->id, &pin) &&
           has_place(trial, &found, &pin);
}

/* Finds the held version of what a pin pins. */
static bool find_pinned(struct spool *spool, const struct group *group, const struct marker *pin,
                        struct entry *post)
{
    return lineage_resolve(spool, group->index, &pin->target, post) == STANDING_HELD &&
           post->group == group->index && !article_kind_is_control(post->kind);
}

bool pins_find(struct spool *spool, struct group *group, const struct msgid *post,
               struct msgid *pin)
{
    struct in_force found = find_in_force(spool, group);
    struct entry pinned;
    for (size_t i = 0; i < found.count; i++)
        if (find_pinned(spool, group, &found.pins[i], &pinned) && msgid_equal(&pinned.id, post)) {
            *pin = found.pins[i].id;
            return true;
        }
    return false;
}

static void add_in_force(struct spool *spool, struct group *group, struct msgid_list *posts,
                         struct msgid_list *pins)
{
    struct in_force found = find_in_force(spool, group);
    for (size_t i = 0; i < found.count; i++) {
        struct entry post;
        if (pins)
            msgid_list_add(pins, found.pins[i].id);
        if (find_pinned(spool, group, &found.pins[i], &post))
            msgid_list_add(posts, post.id);
    }
}

void pins_add_pinned(struct spool *spool, struct group *group, struct msgid_list *pinned)
{
    add_in_force(spool, group, pinned, NULL);
}

void pins_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept)
{
    add_in_force(spool, group, kept, kept);
}

void pins_reconsider(const struct trial *trial, const struct msgid *target)
{
    struct marker pin;
    if (decisions_find_pin(trial->spool, trial->group, target, &pin))
        decisions_set_standing(trial->spool, trial->group, &pin,
                               !is_withdrawn(trial->spool, trial->group, target, NULL));
}

void pins_reconsider_all(struct spool *spool, struct group *group)
{
    struct ranked place = {0};
    for (struct marker pin; decisions_next_standing(spool, group, &place, &pin);)
        if (is_withdrawn(spool, group, &pin.target, NULL))
            decisions_set_standing(spool, group, &pin, false);
}

/* The octets of a held post's blobs that are not yet in counted. */
static uint64_t count_blobs(struct spool *spool, const struct msgid *id, struct map *counted)
{
    struct held held;
    struct attachments found;
    uint64_t octets = 0;
    if (articles_load(spool, id, &held) && verdict_ok(attachment_parse(&held.article, &found)))
        for (size_t i = 0; i < found.blob_count; i++)
            octets += map_add(counted, span_of(found.blobs[i].id.text)) ? found.blobs[i].size : 0;
    articles_release(&held);
    return octets;
}

static bool blobs_fit(const struct trial *trial, const struct msgid *target)
{
    struct msgid_list pinned = {0};
    struct map counted = {0};
    uint64_t kept = 0;
    bool has_blobs = count_blobs(trial->spool, target, &counted) > 0;
    map_free(&counted, NULL);
    if (!has_blobs)
        return true;
    pins_add_pinned(trial->spool, trial->group, &pinned);
    for (size_t i = 0; i < pinned.count; i++)
        kept += count_blobs(trial->spool, &pinned.items[i], &counted);
    uint64_t added = count_blobs(trial->spool, target, &counted);
    map_free(&counted, NULL);
    free(pinned.items);
    return !added || kept + added <= MAX_KEPT_BLOB_OCTETS;
}

static struct verdict check_target(const struct trial *trial)
{
    struct msgid id = msgid_of(trial->article->argument);
    struct entry target;
    if (!articles_find(trial->spool, &id, &target) || target.fate != FATE_HELD)
        return VERDICT_OK;
    if (target.group != trial->group->index || article_kind_is_control(target.kind))
        return verdict_refuse(REASON_PERMISSION, "only a post in the same group can be pinned");
    return verdict_require(!trial->rules->sets || blobs_fit(trial, &id), REASON_PERMISSION,
                           "the group's pinned attachments would pass 8 MiB");
}

struct verdict pins_check(struct trial *trial)
{
    struct verdict verdict = markers_check_argument(trial);
    if (!verdict_ok(verdict))
        return verdict;
    if (trial->manifest->type == GROUP_INBOX ||
        !manifest_moderated_by(trial->manifest, &trial->article->author))
        return verdict_refuse(REASON_PERMISSION, "only a group's owner or a moderator may pin");
    verdict = markers_check_note(trial);
    if (verdict_ok(verdict))
        verdict = check_target(trial);
    return verdict_ok(verdict) ? markers_check_replaced(trial) : verdict;
}

void pins_reopen(struct trial *trial)
{
    struct msgid target = msgid_of(trial->article->argument);
    const struct policy *policy = trial->policy;
    trial->reopened = aside_reopen(trial->spool, &target, policy_horizon(policy, trial->now),
                                   policy_window(policy, trial->group, trial->now),
                                   policy_memory(policy, trial->now));
    trial->reopened |= refusals_forget(trial->spool, &target, REASON_DATE);
    articles_readmit(trial->spool, &target);
}

void pins_apply(struct trial *trial)
{
    struct msgid target = msgid_of(trial->article->argument);
    markers_apply(trial, RELATION_PIN);
    pins_reconsider(trial, &target);
    if (trial->rules->sets)
        pins_reopen(trial);
}

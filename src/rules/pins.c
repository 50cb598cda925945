#include "rules/pins.h"

#include "article/attachment.h"
#include "base/map.h"
#include "rules/cancels.h"
#include "rules/edits.h"
#include "rules/markers.h"
#include "rules/rulebook.h"
#include "spool/refusals.h"
#include "spool/relations.h"

#include <string.h>

enum { MAX_KEPT_BLOB_OCTETS = 8 << 20 };

static bool is_marker(const struct article *article)
{
    return rulebook_find(article)->check == pins_check;
}

static int by_target(const void *a, const void *b)
{
    const struct marker *first = a, *second = b;
    int order = memcmp(&first->target, &second->target, MSGID_SIZE);
    return order ? order : markers_newest_first(a, b);
}

static bool is_withdrawn(struct spool *spool, struct group *group, const struct msgid *target,
                         const struct article *arriving)
{
    struct entry entry;
    if (articles_find(spool, target, &entry))
        return entry.fate == FATE_CANCELLED ||
               (entry.fate != FATE_HELD && cancels_withdraw(spool, group, target, &entry.author));
    if (!arriving)
        return cancels_withdraw(spool, group, target, NULL);
    /* A pin comes ahead of its target, and only a moderator's cancel is known to be valid then. */
    struct msgid about = is_marker(arriving) ? msgid_of(arriving->argument) : arriving->id;
    return cancels_withdraw(spool, group, target,
                            msgid_equal(&about, target) ? &arriving->author : NULL);
}

static void keep_deciding_pins(struct spool *spool, struct group *group, struct markers *markers,
                               const struct article *arriving)
{
    struct marker *items = markers->items;
    size_t count = markers->count;
    qsort(items, count, sizeof *items, by_target);
    markers->count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && msgid_equal(&items[end].target, &items[start].target))
            end++;
        struct marker marker = markers_deciding(&items[start], end - start);
        if (marker.sets && !is_withdrawn(spool, group, &marker.target, arriving))
            items[markers->count++] = marker;
    }
    qsort(items, markers->count, sizeof *items, markers_newest_first);
}

/* The pins in force, newest first, were `arriving` held too.  Their `replaced` is not valid. */
static struct markers in_force(struct spool *spool, struct group *group,
                               const struct article *arriving)
{
    struct msgid subject = msgid_of(span_of(group->id.text));
    struct relations relations = relations_to(spool, RELATION_MARKER, &subject);
    const struct manifest *manifest =
        relations.count || arriving ? groups_manifest(spool, group) : NULL;
    struct markers markers = {0};
    struct buf value = {0};
    for (const struct relation *relation = relations.items;
         manifest && relation != relations.items + relations.count; relation++)
        if (manifest_moderated_by(manifest, &relation->author))
            markers_add(&markers, &relation->owner, relation->date, buf_span(&relation->value));
    if (manifest && arriving && is_marker(arriving) &&
        manifest_moderated_by(manifest, &arriving->author)) {
        markers_add_value(&value, arriving);
        markers_add(&markers, &arriving->id, arriving->date, buf_span(&value));
    }
    if (markers.count) {
        keep_deciding_pins(spool, group, &markers, arriving);
        markers.count = markers.count < manifest->max_pins ? markers.count : manifest->max_pins;
    }
    buf_free(&value);
    relations_free(&relations);
    return markers;
}

static bool is_version_of(const struct trial *trial, const struct msgid *target)
{
    struct versions versions = article_versions(trial->article);
    struct entry current;
    return msgid_equal(&trial->article->id, target) || article_versions_have(&versions, target) ||
           (edits_resolve(trial->spool, trial->group->index, target, &current) == STANDING_HELD &&
            article_versions_have(&versions, &current.id));
}

bool pins_would_keep(const struct trial *trial)
{
    struct markers pins = in_force(trial->spool, trial->group, trial->article);
    bool kept = false;
    for (size_t i = 0; i < pins.count && !kept; i++)
        kept = trial->article->kind == KIND_CONTROL
                   ? msgid_equal(&pins.items[i].id, &trial->article->id)
                   : is_version_of(trial, &pins.items[i].target);
    free(pins.items);
    return kept;
}

static void add_in_force(struct spool *spool, struct group *group, struct msgid_list *targets,
                         struct msgid_list *markers)
{
    struct markers pins = in_force(spool, group, NULL);
    for (size_t i = 0; i < pins.count; i++) {
        struct entry current;
        if (markers)
            msgid_list_add(markers, pins.items[i].id);
        if (edits_resolve(spool, group->index, &pins.items[i].target, &current) == STANDING_HELD &&
            current.group == group->index && !article_kind_is_control(current.kind))
            msgid_list_add(targets, current.id);
    }
    free(pins.items);
}

void pins_add_pinned(struct spool *spool, struct group *group, struct msgid_list *pinned)
{
    add_in_force(spool, group, pinned, NULL);
}

void pins_add_kept(struct spool *spool, struct group *group, struct msgid_list *kept)
{
    add_in_force(spool, group, kept, kept);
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

void pins_apply(struct trial *trial)
{
    struct msgid group = msgid_of(trial->article->group);
    struct buf value = {0};
    markers_add_value(&value, trial->article);
    relations_add(trial->spool, RELATION_MARKER, &group, &trial->entry, buf_span(&value));
    buf_free(&value);
    if (!trial->rules->sets)
        return;
    /* A node that keeps posts longer than we do may pin one that we let go. */
    struct msgid target = msgid_of(trial->article->argument);
    bool had_expired = articles_readmit(trial->spool, &target);
    trial->reopened = refusals_forget(trial->spool, &target, REASON_DATE) || had_expired;
}

#include "spool/groups.h"

#include "article/json.h"
#include "base/pack.h"
#include "spool/articles.h"
#include "spool/table.h"

#include <string.h>

enum { FLAG_REMOVED = 1, FLAG_MANIFEST = 2, FLAG_HIDES_NOTHING = 4 };
enum { MANIFESTS_WEIGHT = 8 << 20 };

static struct group *remember(struct spool *spool, struct span id)
{
    struct group *group = mem_alloc(1, sizeof *group);
    memcpy(group->id.text, id.data, span_head(id, GROUP_ID_MAX).len);
    group->session = spool;
    *map_slot(&spool->groups, id) = group;
    return group;
}

static struct group *decode(struct spool *spool, struct span id, struct span record)
{
    struct group *group = remember(spool, id);
    group->index = (uint32_t)unpack_number(&record, 4);
    group->high = (uint32_t)unpack_number(&record, 4);
    group->count = (uint32_t)unpack_number(&record, 4);
    group->created = unpack_time(&record);
    uint64_t flags = unpack_number(&record, 1);
    group->removed = flags & FLAG_REMOVED;
    group->has_manifest = flags & FLAG_MANIFEST;
    group->hides_nothing = flags & FLAG_HIDES_NOTHING;
    unpack_octets(&record, &group->manifest_id, MSGID_SIZE);
    group->retention_days = (int64_t)unpack_number(&record, 8);
    group->expires = (int64_t)unpack_number(&record, 8);
    return group;
}

static void save(const struct group *group)
{
    struct spool *spool = group->session;
    /* A group that never gave out a number has nothing to be remembered by. */
    if (!group->has_manifest && !group->removed && !group->high && !articles_any_in(spool, group)) {
        table_delete(spool, TABLE_GROUPS, span_of(group->id.text));
        return;
    }
    struct buf *record = table_value(spool);
    pack_number(record, group->index, 4);
    pack_number(record, group->high, 4);
    pack_number(record, group->count, 4);
    pack_time(record, group->created);
    pack_number(record,
                (group->removed ? FLAG_REMOVED : 0U) | (group->has_manifest ? FLAG_MANIFEST : 0U) |
                    (group->hides_nothing ? FLAG_HIDES_NOTHING : 0U),
                1);
    buf_add(record, msgid_span(&group->manifest_id));
    pack_number(record, (uint64_t)group->retention_days, 8);
    pack_number(record, (uint64_t)group->expires, 8);
    table_put(spool, TABLE_GROUPS, span_of(group->id.text), buf_span(record));
}

static void release(void *value)
{
    struct group *group = value;
    if (group->changed)
        save(group);
    manifest_free(group->manifest);
    free(group);
}

void session_flush_groups(struct spool *spool)
{
    map_free(&spool->groups_parsed, NULL);
    map_free(&spool->groups, release);
}

struct group *groups_find(struct spool *spool, struct span id)
{
    struct group *group = map_get(&spool->groups, id);
    struct span record;
    if (!group && id.len && table_get(spool, TABLE_GROUPS, id, &record))
        group = decode(spool, id, record);
    return group;
}

struct group *groups_add(struct spool *spool, struct span id, int64_t now)
{
    struct group *group = groups_find(spool, id);
    if (group)
        return group;
    group = remember(spool, id);
    group->index = (uint32_t)++spool->counters[COUNTER_GROUPS];
    group->created = now;
    groups_clear_manifest(group);
    return group;
}

struct group *groups_next(struct spool *spool, const char *after)
{
    struct scan scan = table_scan_after(spool, TABLE_GROUPS, span_of(after), 0);
    if (!table_next(&scan))
        return NULL;
    struct group *group = map_get(&spool->groups, scan.key);
    if (!group)
        group = decode(spool, scan.key, scan.value);
    table_end(&scan);
    return group;
}

const struct manifest *groups_manifest(struct spool *spool, struct group *group)
{
    if (!group || !group->has_manifest || group->removed)
        return NULL;
    if (!group->manifest) {
        struct held held;
        struct verdict verdict;
        /* One that later rules find malformed counts as none, so that any other may follow it. */
        if (articles_load(spool, &group->manifest_id, &held)) {
            group->manifest = manifest_parse(&held.article, &verdict);
            spool->groups_weight += json_weight(held.article.body);
            *map_slot(&spool->groups_parsed, span_of(group->id.text)) = group;
        } else {
            session_damaged(spool, "a group's manifest is missing");
        }
        articles_release(&held);
    }
    return group->manifest;
}

size_t groups_weight(const struct spool *spool)
{
    return spool->groups_weight;
}

void groups_unload(struct group *group)
{
    manifest_free(group->manifest);
    group->manifest = NULL;
}

static void unload(void *group)
{
    groups_unload(group);
}

void groups_trim(struct spool *spool)
{
    if (spool->groups_weight < MANIFESTS_WEIGHT)
        return;
    map_free(&spool->groups_parsed, unload);
    spool->groups_weight = 0;
}

void groups_clear_manifest(struct group *group)
{
    groups_unload(group);
    group->has_manifest = group->hides_nothing = false;
    group->retention_days = MANIFEST_FOREVER;
    group->expires = INT64_MAX;
    group->changed = true;
}

void groups_set_manifest(struct group *group, const struct manifest *manifest)
{
    struct manifest fields = *manifest;
    bool hides_nothing = !manifest->banned.count && !json_object_get(manifest->json, "tags") &&
                         !json_object_get(manifest->json, "report_issuers") &&
                         !json_object_get(manifest->json, "labellers");
    groups_clear_manifest(group);
    group->hides_nothing = hides_nothing;
    group->has_manifest = true;
    group->manifest_id = fields.id;
    group->retention_days = fields.retention_days;
    group->expires = fields.expires;
}

void groups_mark_removed(struct group *group, const struct msgid *request)
{
    groups_clear_manifest(group);
    group->removed = true;
    group->manifest_id = *request;
}

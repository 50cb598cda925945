#include "render/filters.h"

#include "article/json.h"
#include "article/warning.h"
#include "base/clock.h"
#include "people/hierarchy.h"

#include <stdio.h>

/* Issuers in one list (UN-RFC 0045 section 7). */
enum { MOST_NAMED = 16 };

/* The groups' filters are looked up anew once they take this much memory. */
enum { CACHED_OCTETS = 8 << 20 };

struct barred_key {
    struct key key;
    struct span reason;
};

struct filter_keys {
    struct barred_key *items; /* in the order of the keys */
    size_t count;
};

struct cached_group {
    uint32_t index;
    struct filters filters;
    struct filter_keys bans;
};

struct filter_cache {
    struct hierarchies hierarchies;
    struct map blocks; /* by the address of a hierarchy's list: struct filter_keys */
    struct map groups; /* by index: struct cached_group */
    size_t octets;     /* that those groups take */
    const struct cached_group *last;
    struct filter_channels own_channels, *channels;
};

struct filter_cache *filter_cache_new(const char *root_list_group)
{
    struct filter_cache *cache = mem_alloc(1, sizeof *cache);
    cache->channels = &cache->own_channels;
    cache->hierarchies.root_group = root_list_group;
    return cache;
}

static void free_blocks(void *blocks)
{
    free(((struct filter_keys *)blocks)->items);
    free(blocks);
}

static void free_channel(void *reports)
{
    reports_free(reports);
}

void filter_channels_free(struct filter_channels *channels)
{
    map_free(&channels->by_id, free_channel);
}

void filter_cache_borrow(struct filter_cache *cache, struct filter_channels *channels)
{
    cache->channels = channels;
}

static void free_group(void *value)
{
    struct cached_group *group = value;
    free(group->filters.items);
    free(group->bans.items);
    free(group);
}

void filter_cache_free(struct filter_cache *cache)
{
    if (!cache)
        return;
    map_free(&cache->groups, free_group);
    filter_channels_free(&cache->own_channels);
    map_free(&cache->blocks, free_blocks);
    hierarchy_free(&cache->hierarchies);
    free(cache);
}

static int by_key(const void *a, const void *b)
{
    return memcmp(a, b, KEY_SIZE);
}

static void add_key(void *context, const struct key *key, struct span reason)
{
    struct filter_keys *keys = context;
    keys->items = mem_grow(keys->items, keys->count, sizeof *keys->items);
    keys->items[keys->count++] = (struct barred_key){*key, reason};
}

static void sort_keys(struct filter_keys *keys)
{
    if (keys->count > 1)
        qsort(keys->items, keys->count, sizeof *keys->items, by_key);
}

bool filter_bars(const struct filter *filter, const struct key *key, struct span *reason)
{
    const struct barred_key *found =
        bsearch(key, filter->keys->items, filter->keys->count, sizeof *found, by_key);
    if (found)
        *reason = found->reason;
    return found != NULL;
}

bool filter_is_active(const struct filter *filter)
{
    return !filter->is_distrusted && (filter->keys || filter->reports);
}

struct group_id filter_channel(enum filter_kind kind, const char *issuer)
{
    struct group_id id;
    snprintf(id.text, sizeof id.text, "%s@%.*s",
             kind == FILTER_LABELS ? REPORT_LABEL_CHANNEL : REPORT_CHANNEL, FINGERPRINT_LENGTH,
             issuer);
    return id;
}

/* The state of a search for one group's filters. */
struct gathering {
    struct filter_cache *cache;
    const struct choices *choices;
    struct spool *spool;
    struct filters *filters;
};

static void add(struct gathering *gathering, struct filter filter)
{
    struct filters *filters = gathering->filters;
    filter.is_distrusted =
        filter.kind != FILTER_BANS &&
        choices_get(gathering->choices, CHOICE_DISTRUSTED_ISSUERS, filter.issuer.text);
    filters->items = mem_grow(filters->items, filters->count, sizeof filter);
    filters->items[filters->count++] = filter;
}

/* NULL if the channel is not held and in force, or an earlier filter of the group reads it. */
static struct reports *channel_of(struct gathering *gathering, const struct filter *filter)
{
    struct group_id id = filter_channel(filter->kind, filter->issuer.text);
    const struct group *channel = groups_find(gathering->spool, span_of(id.text));
    if (!channel || !channel->has_manifest || channel->expires <= clock_now())
        return NULL;
    void **slot = map_slot(&gathering->cache->channels->by_id, span_of(id.text));
    if (!*slot)
        *slot = reports_new();
    reports_follow(*slot, channel);
    for (size_t i = 0; i < gathering->filters->count; i++)
        if (gathering->filters->items[i].reports == *slot)
            return NULL;
    return *slot;
}

/* fields is a manifest or a hierarchy's list. */
static void add_named(struct gathering *gathering, const json_t *fields, struct filter filter)
{
    for (filter.kind = FILTER_REPORTS; filter.kind <= FILTER_LABELS; filter.kind++) {
        const json_t *named =
            json_object_get(fields, filter.kind == FILTER_LABELS ? "labellers" : "report_issuers");
        for (size_t i = 0; i < json_array_size(named) && i < MOST_NAMED; i++) {
            struct key key;
            if (!key_parse(json_span(json_array_get(named, i)), &key))
                continue;
            filter.issuer = key_fingerprint(&key);
            filter.reports = channel_of(gathering, &filter);
            add(gathering, filter);
        }
    }
}

static void add_trusted(struct gathering *gathering)
{
    for (struct choices_entry each = {0};
         choices_next(gathering->choices, CHOICE_TRUSTED_ISSUERS, &each);) {
        struct filter filter = {.origin = FILTER_BY_USER};
        snprintf(filter.issuer.text, sizeof filter.issuer.text, "%s", each.key);
        for (filter.kind = FILTER_REPORTS; filter.kind <= FILTER_LABELS; filter.kind++) {
            filter.reports = channel_of(gathering, &filter);
            if (filter.reports)
                add(gathering, filter);
        }
    }
}

static void add_level(struct gathering *gathering, const struct hierarchy_level *level)
{
    uintptr_t address = (uintptr_t)level->list;
    void **blocks = map_slot(&gathering->cache->blocks, span_make(&address, sizeof address));
    if (!*blocks) {
        *blocks = mem_alloc(1, sizeof(struct filter_keys));
        hierarchy_walk_blocks(level, clock_now(), add_key, *blocks);
        sort_keys(*blocks);
    }
    const struct filter_keys *keys = *blocks;
    if (keys->count)
        add(gathering,
            (struct filter){FILTER_BLOCKS, FILTER_BY_HIERARCHY, key_fingerprint(&level->maintainer),
                            level->name, .keys = keys});
    add_named(gathering, level->list,
              (struct filter){.origin = FILTER_BY_HIERARCHY, .hierarchy = level->name});
}

static void add_manifest(struct gathering *gathering, const struct manifest *manifest,
                         struct filter_keys *bans)
{
    struct filter filter = {FILTER_BANS, FILTER_BY_GROUP, .keys = bans};
    if (manifest->has_owner)
        filter.issuer = key_fingerprint(&manifest->owner);
    for (size_t i = 0; i < manifest->banned.count; i++)
        add_key(bans, &manifest->banned.keys[i], SPAN(""));
    sort_keys(bans);
    if (bans->count)
        add(gathering, filter);
    add_named(gathering, manifest->json, (struct filter){.origin = FILTER_BY_GROUP});
    gathering->filters->warnings = warning_in_array(json_object_get(manifest->json, "tags"));
}

static struct cached_group *gather(const struct viewer *viewer, struct spool *spool,
                                   struct group *group)
{
    struct filter_cache *cache = viewer->filters;
    struct cached_group *found = mem_alloc(1, sizeof *found);
    struct gathering gathering = {cache, &viewer->choices, spool, &found->filters};
    found->index = group->index;
    const struct manifest *manifest = group->hides_nothing ? NULL : groups_manifest(spool, group);
    if (manifest)
        add_manifest(&gathering, manifest, &found->bans);
    cache->hierarchies.spool = spool;
    /* A key's own groups, such as its feed, are in no hierarchy. */
    struct span id = span_of(group->id.text);
    struct hierarchy_path path = {0};
    if (!group_id_key_bound(id))
        path = hierarchy_find(&cache->hierarchies, id);
    for (size_t i = 0; i < path.count && path.levels[i].list; i++)
        add_level(&gathering, &path.levels[i]);
    add_trusted(&gathering);
    cache->octets += sizeof *found + found->bans.count * sizeof *found->bans.items +
                     found->filters.count * sizeof *found->filters.items;
    return found;
}

const struct filters *filters_of(const struct viewer *viewer, struct spool *spool,
                                 struct group *group)
{
    static const struct filters none;
    struct filter_cache *cache = viewer->filters;
    if (!cache || !group)
        return &none;
    if (cache->last && cache->last->index == group->index)
        return &cache->last->filters;
    if (cache->octets > CACHED_OCTETS) {
        map_free(&cache->groups, free_group);
        cache->octets = 0;
    }
    void **slot = map_slot(&cache->groups, span_make(&group->index, sizeof group->index));
    if (!*slot)
        *slot = gather(viewer, spool, group);
    cache->last = *slot;
    return &cache->last->filters;
}

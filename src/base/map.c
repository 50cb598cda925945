#include "base/map.h"

#include "base/mem.h"

#include <sodium.h>
#include <string.h>

struct map_item {
    struct map_item *next;
    void *value;
    size_t len;
    char key[];
};

static struct map_item **bucket_of(const struct map *map, struct span key)
{
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)(key.len ? key.data : ""),
                     key.len, map->secret);
    return &map->buckets[hash & (map->bucket_count - 1)];
}

static struct map_item *find(const struct map *map, struct span key)
{
    struct map_item *item = map->count ? *bucket_of(map, key) : NULL;
    while (item && !span_equal(span_make(item->key, item->len), key))
        item = item->next;
    return item;
}

static void insert(struct map *map, struct map_item *item)
{
    struct map_item **bucket = bucket_of(map, span_make(item->key, item->len));
    item->next = *bucket;
    *bucket = item;
}

static void grow(struct map *map)
{
    struct map old = *map;
    if (!old.bucket_count)
        randombytes_buf(map->secret, sizeof map->secret);
    map->bucket_count = old.bucket_count ? 2 * old.bucket_count : 16;
    map->buckets = mem_alloc(map->bucket_count, sizeof(struct map_item *));
    for (size_t i = 0; i < old.bucket_count; i++)
        for (struct map_item *item = old.buckets[i], *next; item; item = next) {
            next = item->next;
            insert(map, item);
        }
    free(old.buckets);
}

void *map_get(const struct map *map, struct span key)
{
    struct map_item *item = find(map, key);
    return item ? item->value : NULL;
}

void **map_slot(struct map *map, struct span key)
{
    struct map_item *item = find(map, key);
    if (item)
        return &item->value;
    if (map->count == map->bucket_count)
        grow(map);
    item = mem_alloc(1, sizeof *item + key.len);
    item->len = key.len;
    if (key.len)
        memcpy(item->key, key.data, key.len);
    insert(map, item);
    map->count++;
    return &item->value;
}

bool map_add(struct map *map, struct span key)
{
    void **slot = map_slot(map, key);
    bool fresh = !*slot;
    *slot = slot;
    return fresh;
}

void map_remove(struct map *map, struct span key)
{
    struct map_item **link = map->count ? bucket_of(map, key) : NULL;
    while (link && *link && !span_equal(span_make((*link)->key, (*link)->len), key))
        link = &(*link)->next;
    if (!link || !*link)
        return;
    struct map_item *item = *link;
    *link = item->next;
    map->count--;
    free(item);
}

void map_free(struct map *map, void (*release)(void *value))
{
    for (size_t i = 0; i < map->bucket_count; i++)
        for (struct map_item *item = map->buckets[i], *next; item; item = next) {
            next = item->next;
            if (release && item->value)
                release(item->value);
            free(item);
        }
    free(map->buckets);
    *map = (struct map){0};
}

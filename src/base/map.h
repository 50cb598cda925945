/* A hash table from octets to pointers.  A zeroed map is empty.  Its hash is keyed at random, so a
 * peer cannot choose keys that collide. */
#ifndef UNSEEN_BASE_MAP_H
#define UNSEEN_BASE_MAP_H

#include "base/span.h"

struct map {
    struct map_item **buckets;
    size_t bucket_count;
    size_t count;
    uint8_t secret[16];
};

/* The value under key, or NULL. */
void *map_get(const struct map *map, struct span key);

/* Where the value under key is kept, adding a copy of key with NULL if it is new.  The place stays
 * valid until map_free. */
void **map_slot(struct map *map, struct span key);

/* For a map used as a set: adds key, and says whether it was new. */
bool map_add(struct map *map, struct span key);

/* Takes key out, if it is there, and with it the place that map_slot gave. */
void map_remove(struct map *map, struct span key);

/* Empties the map, passing each value but NULL to release unless that is NULL. */
void map_free(struct map *map, void (*release)(void *value));

#endif

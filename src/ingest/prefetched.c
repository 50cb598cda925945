#include "ingest/prefetched.h"

enum { MAX_WEIGHT = 24 << 20 };

bool prefetched_keep(struct prefetched *prefetched, struct candidate *manifest)
{
    void **place = map_slot(&prefetched->by_group, manifest->article.group);
    if (*place || prefetched->weight > MAX_WEIGHT)
        return false;
    *place = manifest;
    prefetched->weight += manifest->weight;
    return true;
}

struct candidate *prefetched_take(struct prefetched *prefetched, struct span group)
{
    struct candidate *manifest = map_get(&prefetched->by_group, group);
    if (manifest) {
        *map_slot(&prefetched->by_group, group) = NULL;
        prefetched->weight -= manifest->weight;
    }
    return manifest;
}

static void release(void *manifest)
{
    candidate_free(manifest);
}

void prefetched_free(struct prefetched *prefetched)
{
    map_free(&prefetched->by_group, release);
    prefetched->weight = 0;
}

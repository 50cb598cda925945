#include "ingest/batch.h"

#include "base/parallel.h"

void batch_add(struct batch *batch, struct candidate *candidate)
{
    batch->items = mem_grow(batch->items, batch->count, sizeof(struct candidate *));
    batch->items[batch->count++] = candidate;
    batch->octets += candidate->raw.len;
    batch->weight += candidate->weight;
}

void batch_take(struct batch *batch, struct batch *from)
{
    for (size_t i = 0; i < from->count; i++)
        batch_add(batch, from->items[i]);
    from->count = 0;
    batch_free(from);
}

static void examine_one(void *items, size_t index)
{
    candidate_examine(((struct candidate **)items)[index], false);
}

void batch_examine(const struct batch *batch)
{
    parallel_for(batch->count, examine_one, batch->items);
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        candidate_free(batch->items[i]);
    free(batch->items);
    *batch = (struct batch){0};
}

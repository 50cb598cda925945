#include "pull/cover.h"

#include "base/map.h"

void fingerprints_add(struct fingerprints *list, struct span fingerprint)
{
    list->items = mem_grow(list->items, list->count, sizeof *list->items);
    struct fingerprint *added = &list->items[list->count++];
    SPAN_COPY(added->text, fingerprint);
}

static struct fingerprints owners_of(struct spool *spool, const char *name)
{
    struct fingerprints owners = {0};
    char *start = mem_printf("%s@", name);
    for (const struct group *group = groups_next(spool, start);
         group && span_starts(span_of(group->id.text), start);
         group = groups_next(spool, group->id.text))
        fingerprints_add(&owners, group_id_fingerprint(span_of(group->id.text)));
    free(start);
    return owners;
}

/* Leaves in others those whose first letters are those of one of the keys. */
static void narrow(struct fingerprints *others, const struct fingerprints *keys, size_t letters)
{
    struct map starts = {0};
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++)
        map_add(&starts, span_make(keys->items[i].text, letters));
    for (size_t i = 0; i < others->count; i++)
        if (map_get(&starts, span_make(others->items[i].text, letters)))
            others->items[kept++] = others->items[i];
    others->count = kept;
    map_free(&starts, NULL);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct fingerprint *)a)->text, ((const struct fingerprint *)b)->text);
}

void cover_widen(struct fingerprints *keys, struct spool *spool, const char *name, size_t most)
{
    if (!keys->count)
        return;
    struct fingerprints others = owners_of(spool, name);
    for (size_t letters = 1; letters <= FINGERPRINT_LENGTH && others.count > most + keys->count;
         letters++)
        narrow(&others, keys, letters);
    for (size_t i = 0; i < others.count; i++)
        fingerprints_add(keys, span_of(others.items[i].text));
    free(others.items);
    qsort(keys->items, keys->count, sizeof *keys->items, by_text);
    size_t kept = 1;
    for (size_t i = 1; i < keys->count; i++)
        if (by_text(&keys->items[i], &keys->items[kept - 1]) != 0)
            keys->items[kept++] = keys->items[i];
    keys->count = kept;
}

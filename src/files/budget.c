#include "files/budget.h"

#include "choices/choices.h"
#include "files/archived.h"
#include "files/own.h"
#include "nntp/wildmat.h"
#include "spool/file_uses.h"

#include <sys/statvfs.h>

enum { FILES_PER_SESSION = 1024, MOST_SPARE_OCTETS = 256 << 20 };

struct disk_room {
    uint64_t free;
    uint64_t spare; /* that fetched files leave free: a third of it, up to MOST_SPARE_OCTETS */
};

/* A disk that does not tell its size is taken to be large. */
static struct disk_room measure_disk(const char *state_dir)
{
    struct statvfs disk;
    if (statvfs(state_dir, &disk) != 0 || !disk.f_blocks)
        return (struct disk_room){.free = INT64_MAX};
    uint64_t third = (uint64_t)disk.f_blocks * disk.f_frsize / 3;
    return (struct disk_room){(uint64_t)disk.f_bavail * disk.f_frsize,
                              third < MOST_SPARE_OCTETS ? third : MOST_SPARE_OCTETS};
}

static uint64_t less(uint64_t amount, uint64_t by)
{
    return amount > by ? amount - by : 0;
}

/* What the uses of one file say. */
struct use_search {
    struct spool *spool;
    const struct config *config;
    const struct choices *choices;
    enum store_part part;
    bool used, stays;
};

static bool is_archived(const struct use_search *search, const struct msgid *id)
{
    struct held held;
    bool archived = articles_load(search->spool, id, &held) &&
                    (wildmat_match(span_of(search->config->archive), held.article.group) ||
                     archived_has(search->choices, search->spool, &held.article));
    articles_release(&held);
    return archived;
}

static bool note_use(void *context, const struct file_use *use)
{
    struct use_search *search = context;
    if (use->group == FILE_USE_MAIL && search->part != STORE_PRIVATE)
        return true;
    search->used = true;
    bool any_archived = search->config->archive || archived_any(search->choices);
    search->stays =
        use->group == FILE_USE_MAIL || (any_archived && is_archived(search, &use->article));
    return !search->stays && (any_archived || search->part == STORE_PRIVATE);
}

struct place_key {
    char part;
    struct blob_id id;
};

static struct span place_key(struct place_key *key, enum store_part part, const struct blob_id *id)
{
    *key = (struct place_key){(char)part, *id};
    return span_make(key, 1 + strlen(id->text));
}

static void add_removable(struct budget *budget, struct stored item)
{
    struct stored *place = &budget->removable.items[budget->removable.count++];
    *place = item;
    *map_slot(&budget->places, place_key(&(struct place_key){0}, item.part, &item.blob.id)) = place;
}

/* NULL if the file stays, or has gone. */
static const struct stored *take_removable(struct budget *budget, enum store_part part,
                                           const struct blob_id *id)
{
    struct place_key room;
    struct span key = place_key(&room, part, id);
    const struct stored *item = map_get(&budget->places, key);
    map_remove(&budget->places, key);
    return item;
}

/* The file is removed within the session, so no article that names it can come in between. */
static bool sort_out(struct budget *budget, struct spool *spool, const struct choices *choices,
                     struct stored item, struct error *error)
{
    struct use_search search = {spool, budget->config, choices, .part = item.part};
    if (item.part == STORE_OWN)
        return true;
    file_uses_walk(spool, &item.blob.id, note_use, &search);
    if (!search.used)
        return !spool_ok(spool) || store_remove(budget->config->state_dir, &item, error);
    budget->used += store_cost(item.blob.size);
    if (search.stays)
        budget->staying += store_cost(item.blob.size);
    else
        add_removable(budget, item);
    return true;
}

static bool make_room(struct budget *budget, uint64_t wanted, struct error *error)
{
    while (budget->used + wanted > budget->limit && budget->next < budget->removable.count) {
        const struct stored *oldest = &budget->removable.items[budget->next++];
        if (!take_removable(budget, oldest->part, &oldest->blob.id))
            continue;
        if (!store_remove(budget->config->state_dir, oldest, error))
            return false;
        budget->used -= store_cost(oldest->blob.size);
    }
    return true;
}

bool budget_open(struct budget *budget, const struct config *config, struct error *error)
{
    struct store_list all;
    bool sound = store_list(config->state_dir, true, &all, error);
    *budget = (struct budget){config, .removable.items = all.items};
    struct choices choices = {0};
    sound = sound && own_sweep(config->state_dir, &all, error) &&
            (!all.count || choices_load(&choices, config->state_dir, error));
    for (size_t i = 0; sound && i < all.count;) {
        struct spool *spool = spool_open_to_read(config->state_dir, error);
        sound = spool != NULL;
        for (size_t end = i + FILES_PER_SESSION; sound && i < end && i < all.count; i++)
            sound = sort_out(budget, spool, &choices, all.items[i], error);
        sound = spool && spool_close(spool, error) && sound;
    }
    choices_free(&choices);
    struct disk_room disk = measure_disk(config->state_dir);
    uint64_t fits = less(budget->used + disk.free, disk.spare);
    budget->limit = fits < config->file_budget ? fits : config->file_budget;
    budget->letters_limit = less(budget->used + disk.free, disk.spare / 2);
    return sound && make_room(budget, 0, error);
}

void budget_close(struct budget *budget)
{
    free(budget->removable.items);
    map_free(&budget->places, NULL);
    *budget = (struct budget){0};
}

bool budget_sweep(const struct config *config, struct error *error)
{
    struct budget budget;
    bool swept = budget_open(&budget, config, error);
    budget_close(&budget);
    return swept;
}

bool budget_sweep_if_cramped(const struct config *config, struct error *error)
{
    struct disk_room disk = measure_disk(config->state_dir);
    return disk.free >= disk.spare || budget_sweep(config, error);
}

uint64_t budget_room(const struct budget *budget)
{
    return less(budget->limit, budget->staying);
}

uint64_t budget_room_for_letters(const struct budget *budget)
{
    return less(budget->letters_limit, budget->staying);
}

void budget_spare(struct budget *budget, const struct blob_id *id)
{
    for (enum store_part part = 0; part < STORE_PARTS; part++) {
        const struct stored *item = take_removable(budget, part, id);
        budget->staying += item ? store_cost(item->blob.size) : 0;
    }
}

bool budget_put(struct budget *budget, enum store_part part, const struct blob_id *id,
                struct span octets, struct error *error)
{
    uint64_t cost = store_cost(octets.len);
    if (!make_room(budget, cost, error) ||
        !store_put(budget->config->state_dir, part, id, octets, error))
        return false;
    budget->used += cost;
    budget->staying += cost;
    return true;
}

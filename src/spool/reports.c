/* A channel's entries are spread over parts by the first octet of their targets, and an article has
 * one row in each part that it touches.  So reading one post takes one part, and an overview that
 * needs them all reads far fewer rows than there are entries.
 *
 *     key      the channel's index, the part, the article's sequence number
 *     value    for each entry: its target, what it says, its time */
#include "spool/reports.h"

#include "base/limits.h"
#include "base/pack.h"
#include "spool/table.h"

#include <sodium.h>

/* Posts have the first PARTS parts, and keys as many more. */
enum { PARTS = 64, ALL_PARTS = 2 * PARTS, PART_PREFIX = 4 + 1 };

/* A part in memory.  A struct map would cost more than the rest of an overview line. */
struct reports_part {
    bool is_loaded;
    struct report_entries entries;
    uint16_t *slots; /* open addressing: a place in entries plus one, or 0 */
    size_t mask;     /* the number of slots less one */
};

enum { MOST_IN_PART = LIMIT_REPORT_ENTRIES / PARTS };
_Static_assert(MOST_IN_PART < UINT16_MAX, "a slot holds any place in a part");

struct reports {
    uint32_t channel, high, count; /* the group's index, and how it stood */
    uint64_t
        factors[MSGID_SIZE / sizeof(uint32_t)]; /* random, so no issuer can choose collisions */
    struct reports_part parts[ALL_PARTS];
};

static unsigned part_of(const struct msgid *target, bool is_key)
{
    return target->octets[0] % PARTS + (is_key ? PARTS : 0U);
}

static struct span row_key(struct spool *spool, uint32_t channel, unsigned part, uint64_t sequence)
{
    struct buf *key = table_key(spool);
    pack_number(key, channel, 4);
    pack_number(key, part, 1);
    pack_number(key, sequence, SEQUENCE_WIDTH);
    return buf_span(key);
}

void reports_add(struct spool *spool, const struct entry *entry, const struct article *article)
{
    struct report_entries entries = report_parse(article);
    for (unsigned part = 0; entries.count && part < ALL_PARTS; part++) {
        struct buf *record = table_value(spool);
        for (const struct report_entry *each = entries.items; each < entries.items + entries.count;
             each++) {
            if (part_of(&each->target, each->is_key) != part)
                continue;
            buf_add(record, msgid_span(&each->target));
            pack_number(record, each->says, 1);
            pack_time(record, each->time);
        }
        if (record->len)
            table_put(spool, TABLE_REPORTS, row_key(spool, entry->group, part, entry->sequence),
                      buf_span(record));
    }
    free(entries.items);
}

void reports_drop(struct spool *spool, const struct group *group, const struct entry *entry)
{
    if (report_is_channel(span_of(group->id.text)))
        for (unsigned part = 0; part < ALL_PARTS; part++) {
            struct span key = row_key(spool, entry->group, part, entry->sequence);
            if (table_has(spool, TABLE_REPORTS, key))
                table_delete(spool, TABLE_REPORTS, key);
        }
}

struct reports *reports_new(void)
{
    struct reports *reports = mem_alloc(1, sizeof *reports);
    randombytes_buf(reports->factors, sizeof reports->factors);
    return reports;
}

static void empty_part(struct reports_part *part)
{
    free(part->entries.items);
    free(part->slots);
    *part = (struct reports_part){0};
}

void reports_free(struct reports *reports)
{
    for (size_t i = 0; reports && i < ALL_PARTS; i++)
        empty_part(&reports->parts[i]);
    free(reports);
}

/* A new article raises the high number, and one that goes lowers the count. */
void reports_follow(struct reports *reports, const struct group *channel)
{
    if (reports->channel == channel->index && reports->high == channel->high &&
        reports->count == channel->count)
        return;
    for (size_t i = 0; i < ALL_PARTS; i++)
        empty_part(&reports->parts[i]);
    reports->channel = channel->index;
    reports->high = channel->high;
    reports->count = channel->count;
}

/* The slot that has the target, or else the empty one where it belongs. */
static uint16_t *slot_for(const struct reports *reports, const struct reports_part *part,
                          const struct msgid *target)
{
    uint32_t words[COUNT_OF(reports->factors)];
    uint64_t hash = 0;
    memcpy(words, target->octets, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash += words[i] * reports->factors[i];
    for (size_t at = (size_t)(hash >> 48);; at++) {
        uint16_t *slot = &part->slots[at & part->mask];
        if (!*slot || !memcmp(&part->entries.items[*slot - 1].target, target, MSGID_SIZE))
            return slot;
    }
}

static struct report_entry take_entry(struct span *record, unsigned part)
{
    struct report_entry entry = {.is_key = part >= PARTS};
    unpack_octets(record, &entry.target, MSGID_SIZE);
    entry.says = (uint8_t)unpack_number(record, 1);
    entry.time = unpack_time(record);
    return entry;
}

void reports_add_lasting(struct spool *spool, const struct group *group, int64_t now,
                         struct msgid_list *ids)
{
    if (!group_id_named(span_of(group->id.text), REPORT_CHANNEL))
        return;
    struct map added = {0};
    struct scan scan =
        table_scan_from(spool, TABLE_REPORTS, row_key(spool, group->index, PARTS, 0), 4);
    while (table_next(&scan)) {
        unsigned part = (unsigned)unpack_number(&scan.key, 1);
        bool lasts = false;
        while (!lasts && scan.value.len)
            lasts = take_entry(&scan.value, part).time > now;
        if (!lasts || !map_add(&added, scan.key))
            continue;
        struct held held;
        if (articles_load_next(spool, &(uint64_t){unpack_number(&scan.key, SEQUENCE_WIDTH) - 1},
                               &held))
            msgid_list_add(ids, held.entry.id);
        articles_release(&held);
    }
    map_free(&added, NULL);
}

/* Reads the articles that arrived last first, so that the limit leaves out the oldest. */
static void read_part(struct spool *spool, uint32_t channel, unsigned number,
                      struct report_entries *entries)
{
    struct scan scan = table_scan_from(spool, TABLE_REPORTS,
                                       row_key(spool, channel, number, UINT64_MAX), PART_PREFIX);
    while (entries->count < MOST_IN_PART && table_previous(&scan))
        while (entries->count < MOST_IN_PART && scan.value.len) {
            entries->items = mem_grow(entries->items, entries->count, sizeof *entries->items);
            entries->items[entries->count++] = take_entry(&scan.value, number);
        }
    table_end(&scan);
}

static void index_part(const struct reports *reports, struct reports_part *part)
{
    const struct report_entry *items = part->entries.items;
    while (part->mask < 2 * part->entries.count)
        part->mask = 2 * part->mask + 1;
    part->slots = mem_alloc(part->mask + 1, sizeof *part->slots);
    for (size_t i = 0; items && i < part->entries.count; i++) {
        uint16_t *slot = slot_for(reports, part, &items[i].target);
        if (!*slot || items[i].time > items[*slot - 1].time)
            *slot = (uint16_t)(i + 1);
    }
}

static const struct report_entry *find(struct spool *spool, struct reports *reports,
                                       const struct msgid *target, bool is_key)
{
    unsigned number = part_of(target, is_key);
    struct reports_part *part = &reports->parts[number];
    if (!part->is_loaded) {
        empty_part(part);
        read_part(spool, reports->channel, number, &part->entries);
        index_part(reports, part);
        part->is_loaded = spool_ok(spool);
    }
    uint16_t place = part->entries.count ? *slot_for(reports, part, target) : 0;
    return place ? &part->entries.items[place - 1] : NULL;
}

const struct report_entry *reports_of_post(struct spool *spool, struct reports *reports,
                                           const struct msgid *post)
{
    return find(spool, reports, post, false);
}

const struct report_entry *reports_of_key(struct spool *spool, struct reports *reports,
                                          const struct key *key)
{
    struct msgid target = report_target_of(key);
    return find(spool, reports, &target, true);
}

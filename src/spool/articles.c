#include "spool/articles.h"

#include "base/pack.h"
#include "spool/aside.h"
#include "spool/file_uses.h"
#include "spool/left_out.h"
#include "spool/list_channel.h"
#include "spool/lists.h"
#include "spool/machinery.h"
#include "spool/numbers.h"
#include "spool/old_numbers.h"
#include "spool/overview.h"
#include "spool/relations.h"
#include "spool/reports.h"
#include "spool/table.h"

/* A value above a quarter of a page would take whole pages of its own. */
enum { CHUNK_OCTETS = 480 };

void articles_put_entry(struct spool *spool, const struct entry *entry)
{
    struct buf *record = table_value(spool);
    pack_number(record, entry->fate, 1);
    pack_number(record, entry->kind, 1);
    pack_octets(record, &entry->author, KEY_SIZE);
    pack_time(record, entry->date);
    pack_number(record, entry->group, 4);
    pack_number(record, entry->number, 4);
    pack_number(record, entry->sequence, SEQUENCE_WIDTH);
    table_put(spool, TABLE_HISTORY, msgid_span(&entry->id), buf_span(record));
}

struct entry articles_decode(struct span key, struct span record)
{
    struct entry entry;
    unpack_octets(&key, &entry.id, MSGID_SIZE);
    entry.fate = (enum fate)unpack_number(&record, 1);
    entry.kind = (enum article_kind)unpack_number(&record, 1);
    unpack_octets(&record, &entry.author, KEY_SIZE);
    entry.date = unpack_time(&record);
    entry.group = (uint32_t)unpack_number(&record, 4);
    entry.number = (uint32_t)unpack_number(&record, 4);
    entry.sequence = unpack_number(&record, SEQUENCE_WIDTH);
    return entry;
}

bool articles_find(struct spool *spool, const struct msgid *id, struct entry *entry)
{
    struct span record;
    if (!table_get(spool, TABLE_HISTORY, msgid_span(id), &record))
        return false;
    struct entry found = articles_decode(msgid_span(id), record);
    if (found.fate == FATE_ABSENT && !left_out_has(spool, found.group))
        return false;
    *entry = found;
    if (found.fate == FATE_ABSENT)
        entry->number = 0;
    return true;
}

/* The number that an absent article had, or else its group's next. */
static uint32_t number_for(struct spool *spool, const struct group *group, const struct msgid *id)
{
    struct span record;
    struct entry old = {0};
    if (spool->counters[COUNTER_ABSENT] && table_get(spool, TABLE_HISTORY, msgid_span(id), &record))
        old = articles_decode(msgid_span(id), record);
    return old.fate == FATE_ABSENT && old.group == group->index && old.number
               ? old.number
               : numbers_next(spool, group->high);
}

static struct span body_prefix(struct spool *spool, uint64_t sequence)
{
    pack_number(table_key(spool), sequence, SEQUENCE_WIDTH);
    return buf_span(&spool->key);
}

static struct span member_key(struct spool *spool, const struct entry *entry)
{
    struct buf *key = table_key(spool);
    pack_number(key, entry->group, 4);
    pack_time(key, entry->date);
    pack_number(key, entry->sequence, SEQUENCE_WIDTH);
    return buf_span(key);
}

static bool read_body(struct spool *spool, uint64_t sequence, struct held *held)
{
    struct scan scan = table_scan(spool, TABLE_BODIES, body_prefix(spool, sequence));
    while (table_next(&scan))
        buf_add(&held->raw, scan.value);
    if (!verdict_ok(article_parse(buf_span(&held->raw), &held->article)))
        session_damaged(spool, "an article is not whole");
    return spool_ok(spool);
}

bool articles_load(struct spool *spool, const struct msgid *id, struct held *held)
{
    *held = (struct held){0};
    return articles_find(spool, id, &held->entry) && held->entry.fate == FATE_HELD &&
           read_body(spool, held->entry.sequence, held);
}

void articles_release(struct held *held)
{
    buf_free(&held->raw);
}

bool articles_load_next(struct spool *spool, uint64_t *sequence, struct held *held)
{
    *held = (struct held){0};
    struct scan scan = table_scan_from(spool, TABLE_BODIES, body_prefix(spool, *sequence + 1), 0);
    if (!table_next(&scan))
        return false;
    *sequence = unpack_number(&scan.key, SEQUENCE_WIDTH);
    table_end(&scan);
    if (read_body(spool, *sequence, held) &&
        (!articles_find(spool, &held->article.id, &held->entry) || held->entry.fate != FATE_HELD ||
         held->entry.sequence != *sequence))
        session_damaged(spool, "an article is missing from history");
    return spool_ok(spool);
}

static struct entry entry_for(const struct group *group, const struct article *article)
{
    return (struct entry){.id = article->id,
                          .kind = article->kind,
                          .author = article->author,
                          .date = article->date,
                          .group = group->index};
}

static struct span spare_prefix(struct spool *spool, uint64_t sequence)
{
    return table_spare_key(spool, TABLE_BODIES, body_prefix(spool, sequence));
}

/* table is TABLE_BODIES or TABLE_SPARE. */
static void put_chunks(struct spool *spool, enum table table, uint64_t sequence, struct span raw)
{
    for (unsigned chunk = 0; raw.len; raw = span_skip(raw, CHUNK_OCTETS)) {
        body_prefix(spool, sequence);
        pack_number(&spool->key, chunk++, 1);
        struct span key = buf_span(&spool->key), value = span_head(raw, CHUNK_OCTETS);
        if (table == TABLE_SPARE)
            table_put(spool, table, table_spare_key(spool, TABLE_BODIES, key), value);
        else
            table_append(spool, table, key, value);
    }
}

static size_t delete_chunks(struct spool *spool, enum table table, struct span prefix)
{
    size_t freed = 0;
    for (struct scan scan = table_scan(spool, table, prefix); table_next(&scan);
         table_delete_current(&scan))
        freed += scan.value.len;
    return freed;
}

size_t articles_keep_spare(struct spool *spool, const struct entry *entry, struct span raw)
{
    if (table_has_prefix(spool, TABLE_SPARE, spare_prefix(spool, entry->sequence)))
        return 0;
    put_chunks(spool, TABLE_SPARE, entry->sequence, raw);
    return raw.len;
}

static void put_body(struct spool *spool, const struct entry *entry, const struct article *article)
{
    spool->counters[COUNTER_HELD]++;
    put_chunks(spool, TABLE_BODIES, entry->sequence, article->raw);
    /* Nothing in a group is shown without its manifest, and no pull asks again for an old chain. */
    if (article->kind == KIND_MANIFEST)
        put_chunks(spool, TABLE_SPARE, entry->sequence, article->raw);
    table_put(spool, TABLE_MEMBERS, member_key(spool, entry), msgid_span(&entry->id));
}

struct entry articles_restore(struct spool *spool, const struct group *group,
                              const struct article *article, uint64_t sequence,
                              const struct entry *recorded)
{
    struct entry entry = entry_for(group, article);
    entry.sequence = sequence;
    entry.number = recorded->number;
    put_body(spool, &entry, article);
    if (recorded->sequence != sequence)
        articles_put_entry(spool, &entry);
    return entry;
}

struct entry articles_add(struct spool *spool, struct group *group, const struct article *article,
                          bool shown, int64_t now)
{
    struct entry entry = entry_for(group, article);
    entry.sequence = ++spool->counters[COUNTER_SEQUENCE];
    spool->counters[COUNTER_GENERATION]++;
    if (shown) {
        entry.number = number_for(spool, group, &entry.id);
        overview_add(spool, group, article, now, entry.number);
    }
    put_body(spool, &entry, article);
    file_uses_add(spool, group->index, article);
    machinery_note(spool, &entry, article);
    reports_add(spool, &entry, article);
    list_channel_note(spool, &entry, article);
    articles_put_entry(spool, &entry);
    return entry;
}

static void put_gone(struct spool *spool, struct entry entry, enum fate fate,
                     int64_t remember_until)
{
    entry.fate = fate;
    if (fate == FATE_ABSENT)
        spool->counters[COUNTER_ABSENT]++;
    else
        entry.number = 0;
    articles_put_entry(spool, &entry);
    session_forget_at(spool, remember_until, TABLE_HISTORY, msgid_span(&entry.id));
}

/* Takes out what other tables say of an article. */
static void drop_references(struct spool *spool, struct group *group, const struct entry *entry)
{
    lists_remove(spool, &entry->id);
    relations_drop_owned(spool, &entry->id);
    reports_drop(spool, group, entry);
    file_uses_drop(spool, entry->group, &entry->id);
}

void articles_note_lost(struct spool *spool, struct group *group, const struct entry *entry,
                        int64_t remember_until)
{
    if (entry->number && overview_recount(spool, group, entry->number))
        overview_remove(spool, group, entry->number);
    drop_references(spool, group, entry);
    put_gone(spool, *entry, FATE_ABSENT, remember_until);
    aside_forget_old(spool, &entry->id);
}

size_t articles_remove(struct spool *spool, struct group *group, const struct msgid *id,
                       enum fate fate, int64_t remember_until)
{
    struct entry entry;
    if (!articles_find(spool, id, &entry) || entry.fate != FATE_HELD) {
        session_damaged(spool, "an index names an article that is not held");
        return 0;
    }
    size_t freed = delete_chunks(spool, TABLE_BODIES, body_prefix(spool, entry.sequence));
    freed += delete_chunks(spool, TABLE_SPARE, spare_prefix(spool, entry.sequence));
    if (entry.number)
        overview_remove(spool, group, entry.number);
    if (entry.number && fate == FATE_REPLACED)
        old_numbers_add(spool, &entry, remember_until);
    drop_references(spool, group, &entry);
    table_delete(spool, TABLE_MEMBERS, member_key(spool, &entry));
    put_gone(spool, entry, fate, remember_until);
    spool->counters[COUNTER_HELD]--;
    return freed;
}

void articles_note_gone(struct spool *spool, const struct group *group,
                        const struct article *article, enum fate fate, int64_t remember_until)
{
    spool->counters[COUNTER_GENERATION]++;
    put_gone(spool, entry_for(group, article), fate, remember_until);
}

void articles_hide(struct spool *spool, struct group *group, const struct msgid *id)
{
    struct entry entry;
    if (!articles_find(spool, id, &entry) || !entry.number)
        return;
    overview_remove(spool, group, entry.number);
    entry.number = 0;
    articles_put_entry(spool, &entry);
}

void articles_show(struct spool *spool, struct group *group, const struct msgid *id, int64_t now)
{
    struct held held;
    if (articles_load(spool, id, &held) && !held.entry.number) {
        held.entry.number = numbers_next(spool, group->high);
        overview_add(spool, group, &held.article, now, held.entry.number);
        articles_put_entry(spool, &held.entry);
    }
    articles_release(&held);
}

void articles_readmit(struct spool *spool, const struct msgid *id)
{
    struct entry entry;
    if (articles_find(spool, id, &entry) && entry.fate == FATE_EXPIRED)
        table_delete(spool, TABLE_HISTORY, msgid_span(id));
}

static struct span members_prefix(struct spool *spool, const struct group *group)
{
    pack_number(table_key(spool), group->index, 4);
    return buf_span(&spool->key);
}

void articles_dated_before(struct spool *spool, const struct group *group, int64_t before,
                           size_t max, struct msgid_list *ids)
{
    struct scan scan = table_scan(spool, TABLE_MEMBERS, members_prefix(spool, group));
    for (; max && table_next(&scan) && unpack_time(&scan.key) < before; max--) {
        struct msgid id;
        unpack_octets(&scan.value, &id, MSGID_SIZE);
        msgid_list_add(ids, id);
    }
    table_end(&scan);
}

void articles_arrived_after(struct spool *spool, const struct group *group, uint64_t sequence,
                            struct msgid_list *ids)
{
    /* Mostly nothing at all has come, and the group need not be read. */
    struct scan later = table_scan_from(spool, TABLE_BODIES, body_prefix(spool, sequence + 1), 0);
    if (!table_next(&later))
        return;
    table_end(&later);
    for (struct scan scan = table_scan(spool, TABLE_MEMBERS, members_prefix(spool, group));
         table_next(&scan);) {
        struct msgid id;
        unpack_time(&scan.key);
        unpack_octets(&scan.value, &id, MSGID_SIZE);
        if (unpack_number(&scan.key, SEQUENCE_WIDTH) > sequence)
            msgid_list_add(ids, id);
    }
}

bool articles_any_in(struct spool *spool, const struct group *group)
{
    return table_has_prefix(spool, TABLE_MEMBERS, members_prefix(spool, group));
}

uint64_t articles_count(const struct spool *spool)
{
    return spool->counters[COUNTER_HELD];
}

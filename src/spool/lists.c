#include "spool/lists.h"

#include "base/pack.h"
#include "spool/numbers.h"
#include "spool/table.h"

/* A key is one of these and the list, and for the last three a number, a Message-ID or a
 * Group ID. */
enum row { ROW_SIZE, ROW_ITEM, ROW_NUMBER, ROW_SOURCE };

static struct buf *start_key(struct spool *spool, enum row row, enum list list)
{
    struct buf *key = table_key(spool);
    pack_number(key, row, 1);
    pack_number(key, list, 1);
    return key;
}

static struct span item_key(struct spool *spool, enum list list, uint32_t number)
{
    pack_number(start_key(spool, ROW_ITEM, list), number, 4);
    return buf_span(&spool->key);
}

static struct span number_key(struct spool *spool, enum list list, const struct msgid *id)
{
    buf_add(start_key(spool, ROW_NUMBER, list), msgid_span(id));
    return buf_span(&spool->key);
}

struct list_size lists_size(struct spool *spool, enum list list)
{
    struct span record = table_read(spool, TABLE_LISTS, buf_span(start_key(spool, ROW_SIZE, list)));
    struct list_size size;
    size.count = (uint32_t)unpack_number(&record, 4);
    size.high = (uint32_t)unpack_number(&record, 4);
    size.created = unpack_time(&record);
    size.is_stale = unpack_number(&record, 1);
    return size;
}

static void put_size(struct spool *spool, enum list list, struct list_size size)
{
    struct buf *record = table_value(spool);
    pack_number(record, size.count, 4);
    pack_number(record, size.high, 4);
    pack_time(record, size.created);
    pack_number(record, size.is_stale, 1);
    table_put(spool, TABLE_LISTS, buf_span(start_key(spool, ROW_SIZE, list)), buf_span(record));
}

uint32_t lists_number(struct spool *spool, enum list list, const struct msgid *id)
{
    struct span record = table_read(spool, TABLE_LISTS, number_key(spool, list, id));
    return (uint32_t)unpack_number(&record, 4);
}

void lists_set_stale(struct spool *spool, enum list list, bool is_stale)
{
    struct list_size size = lists_size(spool, list);
    size.is_stale = is_stale;
    put_size(spool, list, size);
}

static uint32_t give_number(struct spool *spool, enum list list, const struct msgid *id,
                            int64_t now)
{
    struct list_size size = lists_size(spool, list);
    if (!size.high)
        size.created = now;
    size.high = numbers_next(spool, size.high);
    size.count++;
    put_size(spool, list, size);
    struct buf *record = table_value(spool);
    pack_number(record, size.high, 4);
    table_put(spool, TABLE_LISTS, number_key(spool, list, id), buf_span(record));
    return size.high;
}

bool lists_put(struct spool *spool, enum list list, const struct msgid *id, int64_t now,
               struct span detail)
{
    uint32_t had = lists_number(spool, list, id);
    uint32_t number = had ? had : give_number(spool, list, id, now);
    struct buf *record = table_value(spool);
    buf_add(record, msgid_span(id));
    pack_time(record, now);
    buf_add(record, detail);
    table_put(spool, TABLE_LISTS, item_key(spool, list, number), buf_span(record));
    return !had;
}

bool lists_add(struct spool *spool, enum list list, const struct msgid *id, int64_t now)
{
    return !lists_number(spool, list, id) && lists_put(spool, list, id, now, SPAN(""));
}

bool lists_seek(struct spool *spool, enum list list, uint32_t from, bool backwards,
                struct list_item *item)
{
    return lists_seek_detail(spool, list, from, backwards, item, NULL);
}

bool lists_seek_detail(struct spool *spool, enum list list, uint32_t from, bool backwards,
                       struct list_item *item, struct buf *detail)
{
    /* A backward scan starts below its key.  No item has the highest number. */
    if (backwards && from < UINT32_MAX)
        from++;
    struct scan scan = table_scan_from(spool, TABLE_LISTS, item_key(spool, list, from), 2);
    if (!(backwards ? table_previous(&scan) : table_next(&scan)))
        return false;
    item->number = (uint32_t)unpack_number(&scan.key, 4);
    unpack_octets(&scan.value, &item->id, MSGID_SIZE);
    item->arrived = unpack_time(&scan.value);
    if (detail) {
        buf_truncate(detail, 0);
        buf_add(detail, scan.value);
    }
    table_end(&scan);
    return true;
}

void lists_drop(struct spool *spool, enum list list, const struct msgid *id)
{
    uint32_t number = lists_number(spool, list, id);
    if (!number)
        return;
    table_delete(spool, TABLE_LISTS, number_key(spool, list, id));
    table_delete(spool, TABLE_LISTS, item_key(spool, list, number));
    struct list_size size = lists_size(spool, list);
    size.count--;
    put_size(spool, list, size);
}

void lists_remove(struct spool *spool, const struct msgid *id)
{
    for (enum list list = 0; list < LIST_COUNT; list++)
        lists_drop(spool, list, id);
}

static struct span source_key(struct spool *spool, enum list list, struct span group)
{
    buf_add(start_key(spool, ROW_SOURCE, list), group);
    return buf_span(&spool->key);
}

static void decode_source(struct span group, struct span record, struct list_source *source)
{
    SPAN_COPY(source->group.text, group);
    source->read_to = (uint32_t)unpack_number(&record, 4);
    source->whole = unpack_number(&record, 1);
    source->asked_at = (int64_t)unpack_number(&record, 8);
}

void lists_put_source(struct spool *spool, enum list list, const struct list_source *source)
{
    struct buf *record = table_value(spool);
    pack_number(record, source->read_to, 4);
    pack_number(record, source->whole, 1);
    pack_number(record, (uint64_t)source->asked_at, 8);
    table_put(spool, TABLE_LISTS, source_key(spool, list, span_of(source->group.text)),
              buf_span(record));
}

bool lists_find_source(struct spool *spool, enum list list, struct span group,
                       struct list_source *source)
{
    struct span record;
    if (!table_get(spool, TABLE_LISTS, source_key(spool, list, group), &record))
        return false;
    decode_source(group, record, source);
    return true;
}

bool lists_next_source(struct spool *spool, enum list list, struct list_source *source)
{
    struct scan scan = table_scan_after(spool, TABLE_LISTS,
                                        source_key(spool, list, span_of(source->group.text)), 2);
    if (!table_next(&scan))
        return false;
    decode_source(scan.key, scan.value, source);
    table_end(&scan);
    return true;
}

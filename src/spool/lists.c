#include "spool/lists.h"

#include "base/pack.h"
#include "spool/table.h"

/* A key is one of these and the list, and for the last two a number or a Message-ID. */
enum row { ROW_SIZE, ROW_ITEM, ROW_NUMBER };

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
    struct list_size size = {0};
    struct span record;
    if (table_get(spool, TABLE_LISTS, buf_span(start_key(spool, ROW_SIZE, list)), &record)) {
        size.count = (uint32_t)unpack_number(&record, 4);
        size.high = (uint32_t)unpack_number(&record, 4);
        size.created = unpack_time(&record);
    }
    return size;
}

static void put_size(struct spool *spool, enum list list, struct list_size size)
{
    struct buf *record = table_value(spool);
    pack_number(record, size.count, 4);
    pack_number(record, size.high, 4);
    pack_time(record, size.created);
    table_put(spool, TABLE_LISTS, buf_span(start_key(spool, ROW_SIZE, list)), buf_span(record));
}

uint32_t lists_number(struct spool *spool, enum list list, const struct msgid *id)
{
    struct span record;
    if (!table_get(spool, TABLE_LISTS, number_key(spool, list, id), &record))
        return 0;
    return (uint32_t)unpack_number(&record, 4);
}

bool lists_add(struct spool *spool, enum list list, const struct msgid *id, int64_t now)
{
    if (lists_number(spool, list, id))
        return false;
    struct list_size size = lists_size(spool, list);
    size = (struct list_size){size.count + 1, size.high + 1, size.high ? size.created : now};
    put_size(spool, list, size);

    struct buf *record = table_value(spool);
    buf_add(record, msgid_span(id));
    pack_time(record, now);
    table_put(spool, TABLE_LISTS, item_key(spool, list, size.high), buf_span(record));
    record = table_value(spool);
    pack_number(record, size.high, 4);
    table_put(spool, TABLE_LISTS, number_key(spool, list, id), buf_span(record));
    return true;
}

bool lists_seek(struct spool *spool, enum list list, uint32_t from, bool backwards,
                struct list_item *item)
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
    table_end(&scan);
    return true;
}

void lists_remove(struct spool *spool, const struct msgid *id)
{
    for (enum list list = 0; list < LIST_COUNT; list++) {
        uint32_t number = lists_number(spool, list, id);
        if (!number)
            continue;
        table_delete(spool, TABLE_LISTS, number_key(spool, list, id));
        table_delete(spool, TABLE_LISTS, item_key(spool, list, number));
        struct list_size size = lists_size(spool, list);
        size.count--;
        put_size(spool, list, size);
    }
}

#include "spool/table.h"

#include "base/pack.h"
#include "spool/page.h"
#include "spool/relations.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { TABLES_IN_FORMAT_1 = TABLE_FORGET + 1 };

/* What changing a row costs in the log, beside its own octets. */
enum { ROW_OVERHEAD = 200 };

static const char *const names[TABLE_COUNT] = {
    [TABLE_STATE] = "state",
    [TABLE_GROUPS] = "groups",
    [TABLE_HISTORY] = "history",
    [TABLE_BODIES] = "bodies",
    [TABLE_OVERVIEW] = "overview",
    [TABLE_MEMBERS] = "members",
    [TABLE_RELATIONS] = "relations",
    [TABLE_REFUSALS] = "refusals",
    [TABLE_DEFERRED] = "deferred",
    [TABLE_FORGET] = "forget",
    [TABLE_FILES] = "files",
    [TABLE_CERTIFICATES] = "certificates",
    [TABLE_KNOWN] = "known",
    [TABLE_LISTS] = "lists",
    [TABLE_OLD_NUMBERS] = "old_numbers",
    [TABLE_MAIL] = "mail",
    [TABLE_ENVELOPES] = "envelopes",
    [TABLE_SPARE] = "spare",
    [TABLE_REPORTS] = "reports",
};

const char *table_name(enum table table)
{
    return names[table];
}

bool table_has_spare(enum table table)
{
    switch (table) {
    /* spool/rebuild_articles.c makes these from each other.  Chosen bodies are copied singly. */
    case TABLE_HISTORY:
    case TABLE_BODIES:
    case TABLE_OVERVIEW:
    case TABLE_MEMBERS:
    /* A pull makes these anew. */
    case TABLE_REFUSALS:
    case TABLE_DEFERRED:
    case TABLE_FORGET:
    case TABLE_KNOWN:
    case TABLE_SPARE:
        return false;
    default:
        return true;
    }
}

bool table_row_has_spare(enum table table, struct span key)
{
    return table_has_spare(table) &&
           (table != TABLE_RELATIONS || unpack_number(&key, 1) != RELATION_BY_OWNER);
}

struct span table_spare_key(struct spool *spool, enum table table, struct span key)
{
    buf_truncate(&spool->spare_key, 0);
    pack_number(&spool->spare_key, table, 1);
    buf_add(&spool->spare_key, key);
    return buf_span(&spool->spare_key);
}

void table_copy_to_spare(struct spool *spool, enum table table, struct span key, struct span value)
{
    if (table_row_has_spare(table, key))
        table_put(spool, TABLE_SPARE, table_spare_key(spool, table, key), value);
}

static void delete_from_spare(struct spool *spool, enum table table, struct span key)
{
    if (table_row_has_spare(table, key))
        table_delete(spool, TABLE_SPARE, table_spare_key(spool, table, key));
}

static DBT item(struct span span)
{
    return (DBT){.data = (void *)span.data, .size = (uint32_t)span.len};
}

static struct span span_from(const DBT *item)
{
    return span_make(item->size ? item->data : "", item->size);
}

static int open_table(struct spool *spool, enum table table, uint32_t flags)
{
    DB *db;
    int result = db_create(&db, spool->env, 0);
    if (result)
        return result;
    result = db->set_flags(db, DB_CHKSUM);
    result = result ? result : db->set_pagesize(db, PAGE_OCTETS);
    bool apart = table == TABLE_SPARE;
    if (!result)
        result = db->open(db, spool->txn, apart ? FOLDER_SPARE : FOLDER_DATABASE,
                          apart ? NULL : names[table], DB_BTREE, spool->writing ? flags : DB_RDONLY,
                          0600);
    if (result)
        db->close(db, DB_NOSYNC);
    else
        spool->tables[table] = db;
    return result;
}

static void create_from(struct spool *spool, enum table first)
{
    for (enum table table = first; table < TABLE_COUNT && spool_ok(spool); table++)
        session_check(spool, open_table(spool, table, DB_CREATE), "open");
}

bool table_prepare(struct spool *spool)
{
    int result = open_table(spool, TABLE_STATE, 0);
    bool is_new = result == ENOENT && spool->writing;
    if (is_new && folder_has(&spool->folder, FOLDER_SPARE))
        session_damaged(spool, "its tables are missing");
    else if (is_new)
        create_from(spool, TABLE_STATE);
    else
        session_check(spool, result, "open");
    return is_new;
}

void table_create_new(struct spool *spool)
{
    /* An older table that is missing is damage, which an empty one would hide. */
    uint64_t known = spool->counters[COUNTER_TABLES];
    /* One that is there belongs to a later spool, which an older backup has been copied over. */
    if (known <= TABLE_SPARE && folder_has(&spool->folder, FOLDER_SPARE) &&
        unlinkat(spool->folder.fd, FOLDER_SPARE, 0) != 0)
        session_check(spool, errno, "write to");
    create_from(spool, (enum table)(known ? known : TABLES_IN_FORMAT_1));
    spool->counters[COUNTER_TABLES] = TABLE_COUNT;
}

static DB *usable(struct spool *spool, enum table table)
{
    if (spool->env && spool_ok(spool) && !spool->tables[table])
        session_check(spool, open_table(spool, table, 0), "open");
    return spool_ok(spool) ? spool->tables[table] : NULL;
}

void table_close_cursors(struct spool *spool)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        DBC *cursor = spool->appenders[table];
        if (cursor)
            session_check(spool, cursor->close(cursor), "write to");
        spool->appenders[table] = NULL;
    }
}

void table_close_all(struct spool *spool)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        DB *db = spool->tables[table];
        /* The checkpoint has written all that should be. */
        if (db)
            session_check(spool, db->close(db, DB_NOSYNC), "close");
        spool->tables[table] = NULL;
    }
}

struct buf *table_key(struct spool *spool)
{
    buf_truncate(&spool->key, 0);
    return &spool->key;
}

struct buf *table_value(struct spool *spool)
{
    buf_truncate(&spool->value, 0);
    return &spool->value;
}

struct span table_named_key(struct spool *spool, const char *sort, struct span name)
{
    buf_add_text(table_key(spool), sort);
    buf_add(&spool->key, name);
    return buf_span(&spool->key);
}

static bool found(struct spool *spool, int result, const char *action)
{
    return result != DB_NOTFOUND && session_check(spool, result, action);
}

bool table_get(struct spool *spool, enum table table, struct span key, struct span *value)
{
    DB *db = usable(spool, table);
    DBT wanted = item(key), data = {0};
    if (!db || !found(spool, db->get(db, spool->txn, &wanted, &data, 0), "read"))
        return false;
    *value = span_from(&data);
    return true;
}

struct span table_read(struct spool *spool, enum table table, struct span key)
{
    struct span value;
    return table_get(spool, table, key, &value) ? value : SPAN("");
}

bool table_has(struct spool *spool, enum table table, struct span key)
{
    return table_get(spool, table, key, &(struct span){0});
}

bool table_has_prefix(struct spool *spool, enum table table, struct span prefix)
{
    struct scan scan = table_scan(spool, table, prefix);
    bool any = table_next(&scan);
    table_end(&scan);
    return any;
}

void table_put(struct spool *spool, enum table table, struct span key, struct span value)
{
    table_copy_to_spare(spool, table, key, value);
    DB *db = usable(spool, table);
    DBT where = item(key), data = item(value);
    spool->changed_octets += ROW_OVERHEAD + key.len + value.len;
    if (db)
        session_check(spool, db->put(db, spool->txn, &where, &data, 0), "write to");
}

void table_put_until(struct spool *spool, enum table table, struct span key, struct span value,
                     int64_t until)
{
    table_put(spool, table, key, value);
    session_forget_at(spool, until, table, key);
}

void table_append(struct spool *spool, enum table table, struct span key, struct span value)
{
    table_copy_to_spare(spool, table, key, value);
    DB *db = usable(spool, table);
    DBC **cursor = &spool->appenders[table];
    DBT where = item(key), data = item(value);
    spool->changed_octets += ROW_OVERHEAD + key.len + value.len;
    if (db && (*cursor || session_check(spool, db->cursor(db, spool->txn, cursor, DB_CURSOR_BULK),
                                        "write to")))
        session_check(spool, (*cursor)->put(*cursor, &where, &data, DB_KEYLAST), "write to");
}

bool table_delete(struct spool *spool, enum table table, struct span key)
{
    DB *db = usable(spool, table);
    DBT where = item(key);
    spool->changed_octets += ROW_OVERHEAD + key.len;
    if (!db || !found(spool, db->del(db, spool->txn, &where, 0), "write to"))
        return false;
    delete_from_spare(spool, table, key);
    return true;
}

size_t table_compact(struct spool *spool, enum table table, struct buf *position, size_t octets)
{
    struct buf end = {0};
    struct scan scan = table_scan_from(spool, table, buf_span(position), 0);
    size_t passed = 0;
    while (passed < octets && table_next(&scan))
        passed += ROW_OVERHEAD + scan.key.len + scan.value.len;
    if (table_next(&scan))
        buf_add(&end, scan.key);
    table_end(&scan);
    DB *db = usable(spool, table);
    DBT start = item(buf_span(position)), stop = item(buf_span(&end));
    DB_COMPACT settings = {0};
    if (db)
        session_check(spool,
                      db->compact(db, spool->txn, start.size ? &start : NULL,
                                  stop.size ? &stop : NULL, &settings, DB_FREE_SPACE, NULL),
                      "compact");
    buf_free(position);
    *position = end;
    return passed;
}

double table_part_below(struct spool *spool, enum table table, struct span key)
{
    DB *db = usable(spool, table);
    DBT where = item(key);
    DB_KEY_RANGE range = {0};
    if (db)
        session_check(spool, db->key_range(db, spool->txn, &where, &range, 0), "read");
    return range.less;
}

struct scan table_scan_from(struct spool *spool, enum table table, struct span start,
                            size_t prefix_len)
{
    struct scan scan = {.spool = spool, .table = table, .prefix_len = prefix_len};
    DB *db = usable(spool, table);
    if (db && session_check(spool, db->cursor(db, spool->txn, &scan.cursor, 0), "read"))
        buf_add(&scan.start, start);
    return scan;
}

struct scan table_scan_after(struct spool *spool, enum table table, struct span last,
                             size_t prefix_len)
{
    /* No key sorts between another and that one with a zero after it. */
    struct scan scan = table_scan_from(spool, table, last, prefix_len);
    if (scan.cursor)
        buf_add_char(&scan.start, '\0');
    return scan;
}

struct scan table_scan(struct spool *spool, enum table table, struct span prefix)
{
    return table_scan_from(spool, table, prefix, prefix.len);
}

static int move(struct scan *scan, bool forwards, DBT *key, DBT *data)
{
    DBC *cursor = scan->cursor;
    if (scan->started)
        return cursor->get(cursor, key, data, forwards ? DB_NEXT : DB_PREV);
    scan->started = true;
    *key = item(buf_span(&scan->start));
    int result = cursor->get(cursor, key, data, key->size ? DB_SET_RANGE : DB_FIRST);
    if (forwards || (result && result != DB_NOTFOUND))
        return result;
    return cursor->get(cursor, key, data, result ? DB_LAST : DB_PREV);
}

static bool step(struct scan *scan, bool forwards)
{
    DBT key = {0}, data = {0};
    if (scan->cursor && spool_ok(scan->spool) &&
        found(scan->spool, move(scan, forwards, &key, &data), "read") &&
        span_equal(span_head(span_from(&key), scan->prefix_len),
                   span_head(buf_span(&scan->start), scan->prefix_len))) {
        scan->key = span_skip(span_from(&key), scan->prefix_len);
        scan->value = span_from(&data);
        return true;
    }
    table_end(scan);
    return false;
}

bool table_next(struct scan *scan)
{
    return step(scan, true);
}

bool table_previous(struct scan *scan)
{
    return step(scan, false);
}

void table_delete_current(struct scan *scan)
{
    scan->spool->changed_octets += ROW_OVERHEAD + scan->key.len + scan->value.len;
    delete_from_spare(
        scan->spool, scan->table,
        span_make(scan->key.data - scan->prefix_len, scan->prefix_len + scan->key.len));
    if (spool_ok(scan->spool))
        session_check(scan->spool, scan->cursor->del(scan->cursor, 0), "write to");
}

void table_end(struct scan *scan)
{
    if (scan->cursor)
        session_check(scan->spool, scan->cursor->close(scan->cursor), "read");
    scan->cursor = NULL;
    buf_free(&scan->start);
}

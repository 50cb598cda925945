#include "spool/forget.h"

#include "base/clock.h"
#include "base/pack.h"
#include "spool/articles.h"
#include "spool/table.h"

void session_forget_at(struct spool *spool, int64_t time, enum table table, struct span key)
{
    struct buf row = {0};
    /* By whole days, so that few runs have anything to forget. */
    pack_time(&row, (time / DAY + 1) * DAY);
    pack_number(&row, table, 1);
    buf_add(&row, key);
    table_put(spool, TABLE_FORGET, buf_span(&row), SPAN(""));
    buf_free(&row);
}

bool forget_is_due(struct spool *spool, int64_t now)
{
    struct scan scan = table_scan(spool, TABLE_FORGET, SPAN(""));
    bool due = table_next(&scan) && unpack_time(&scan.key) <= now;
    table_end(&scan);
    return due;
}

static bool is_held_again(struct spool *spool, struct span key)
{
    struct msgid id;
    struct entry entry;
    unpack_octets(&key, &id, MSGID_SIZE);
    return articles_find(spool, &id, &entry) && entry.fate == FATE_HELD;
}

size_t forget_due(struct spool *spool, int64_t now, size_t max)
{
    size_t count = 0;
    struct scan scan = table_scan(spool, TABLE_FORGET, SPAN(""));
    for (; count < max && table_next(&scan) && unpack_time(&scan.key) <= now; count++) {
        uint64_t table = unpack_number(&scan.key, 1);
        if (table >= TABLE_COUNT)
            session_damaged(spool, "a row is to be forgotten in a table that does not exist");
        else if (table != TABLE_HISTORY || !is_held_again(spool, scan.key))
            table_delete(spool, (enum table)table, scan.key);
        table_delete_current(&scan);
    }
    table_end(&scan);
    return count;
}

#include "spool/review_mark.h"

#include "base/pack.h"
#include "spool/table.h"

#define ROW SPAN("review")

struct review_mark review_mark_get(struct spool *spool)
{
    struct span record = table_read(spool, TABLE_STATE, ROW);
    struct review_mark mark = {.sequence = unpack_number(&record, 8)};
    unpack_octets(&record, mark.reader.octets, HASH_SIZE);
    return mark;
}

void review_mark_set(struct spool *spool, const struct review_mark *mark)
{
    struct buf *record = table_value(spool);
    pack_number(record, mark->sequence, 8);
    pack_octets(record, mark->reader.octets, HASH_SIZE);
    table_put(spool, TABLE_STATE, ROW, buf_span(record));
}

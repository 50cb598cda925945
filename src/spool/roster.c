/* The rows lie in the table of envelopes: "r", Group ID, zero, epoch, tag. */
#include "spool/roster.h"

#include "base/pack.h"
#include "spool/table.h"

static struct buf *group_key(struct spool *spool, struct span group)
{
    struct buf *key = table_key(spool);
    buf_printf(key, "r%.*s", SPAN_ARG(group));
    buf_add_char(key, '\0');
    return key;
}

void roster_add(struct spool *spool, struct span group, uint64_t epoch, struct span tag,
                const struct key *key)
{
    struct buf *row = group_key(spool, group);
    pack_number(row, epoch, 8);
    buf_add(row, tag);
    if (key || !table_has(spool, TABLE_ENVELOPES, buf_span(row)))
        table_put(spool, TABLE_ENVELOPES, buf_span(row), key ? span_make(key, KEY_SIZE) : SPAN(""));
}

void roster_walk(struct spool *spool, struct span group, roster_visitor *visit, void *context)
{
    struct scan scan = table_scan(spool, TABLE_ENVELOPES, buf_span(group_key(spool, group)));
    while (table_next(&scan)) {
        struct key key;
        bool known = scan.value.len >= KEY_SIZE;
        uint64_t epoch = unpack_number(&scan.key, 8);
        unpack_octets(&scan.value, &key, KEY_SIZE);
        visit(context, epoch, scan.key, known ? &key : NULL);
    }
}

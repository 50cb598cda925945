#include "spool/envelopes.h"

#include "base/pack.h"
#include "spool/table.h"

/* The first octet of a key, and what follows it. */
#define ROW_EPOCH "e"    /* Group ID, zero, epoch */
#define ROW_MEMBER "m"   /* Group ID */
#define ROW_SEARCHED "s" /* nothing */

static struct span epoch_key(struct spool *spool, struct span group, uint64_t epoch)
{
    table_named_key(spool, ROW_EPOCH, group);
    buf_add_char(&spool->key, '\0');
    pack_number(&spool->key, epoch, 8);
    return buf_span(&spool->key);
}

void envelopes_load(struct spool *spool, struct span group, uint64_t epoch, struct buf *out)
{
    buf_add(out, table_read(spool, TABLE_ENVELOPES, epoch_key(spool, group, epoch)));
}

void envelopes_add(struct spool *spool, struct span group, uint64_t epoch, struct span envelope)
{
    struct buf *all = table_value(spool);
    envelopes_load(spool, group, epoch, all);
    for (struct span rest = buf_span(all); rest.len; rest = span_skip(rest, envelope.len))
        if (span_equal(span_head(rest, envelope.len), envelope))
            return;
    buf_add(all, envelope);
    table_put(spool, TABLE_ENVELOPES, epoch_key(spool, group, epoch), buf_span(all));
}

bool envelopes_any(struct spool *spool, struct span group)
{
    table_named_key(spool, ROW_EPOCH, group);
    buf_add_char(&spool->key, '\0');
    return table_has_prefix(spool, TABLE_ENVELOPES, buf_span(&spool->key));
}

bool envelopes_next(struct spool *spool, struct envelopes_place *place)
{
    struct scan scan = table_scan_after(
        spool, TABLE_ENVELOPES, epoch_key(spool, span_of(place->group.text), place->epoch), 1);
    struct span group;
    if (!table_next(&scan) || !span_next_field(&scan.key, '\0', &group))
        return false;
    *place = (struct envelopes_place){.epoch = unpack_number(&scan.key, 8)};
    memcpy(place->group.text, group.data, span_head(group, GROUP_ID_MAX).len);
    table_end(&scan);
    return true;
}

bool envelopes_told_member(struct spool *spool, struct span group)
{
    return table_has(spool, TABLE_ENVELOPES, table_named_key(spool, ROW_MEMBER, group));
}

void envelopes_set_told_member(struct spool *spool, struct span group, bool member)
{
    if (member)
        table_put(spool, TABLE_ENVELOPES, table_named_key(spool, ROW_MEMBER, group), SPAN(""));
    else
        table_delete(spool, TABLE_ENVELOPES, table_named_key(spool, ROW_MEMBER, group));
}

uint64_t envelopes_searched(struct spool *spool)
{
    struct span value = table_read(spool, TABLE_ENVELOPES, SPAN(ROW_SEARCHED));
    return unpack_number(&value, 8);
}

void envelopes_set_searched(struct spool *spool, uint64_t sequence)
{
    pack_number(table_value(spool), sequence, 8);
    table_put(spool, TABLE_ENVELOPES, SPAN(ROW_SEARCHED), buf_span(&spool->value));
}

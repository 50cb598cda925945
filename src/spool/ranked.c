/* The rows are in the table of relations, and have the keys that those have with the rank added. */
#include "spool/ranked.h"

#include "base/pack.h"
#include "spool/relations.h"
#include "spool/table.h"

#include <assert.h>

void packed_add_octets(struct packed *packed, const void *octets, size_t len)
{
    assert(len <= sizeof packed->octets - packed->len);
    memcpy(packed->octets + packed->len, octets, len);
    packed->len += len;
}

void packed_add_number(struct packed *packed, uint64_t number, size_t width)
{
    while (width--)
        packed_add_octets(packed, &(uint8_t){(uint8_t)(number >> 8 * width)}, 1);
}

void packed_add_time(struct packed *packed, int64_t time)
{
    struct buf octets = {0};
    pack_time(&octets, time);
    packed_add_octets(packed, octets.data, octets.len);
    buf_free(&octets);
}

struct span packed_span(const struct packed *packed)
{
    return span_make(packed->octets, packed->len);
}

static struct packed packed_of(struct span octets)
{
    struct packed packed = {0};
    octets = span_head(octets, sizeof packed.octets);
    if (octets.len)
        packed_add_octets(&packed, octets.data, octets.len);
    return packed;
}

enum { BEFORE_RANK = 1 + MSGID_SIZE };

static struct buf *rank_key(struct spool *spool, const struct ranked *row)
{
    struct buf *key = table_key(spool);
    pack_number(key, row->kind, 1);
    buf_add(key, msgid_span(&row->subject));
    buf_add(key, packed_span(&row->rank));
    return key;
}

static struct span subject_key(struct spool *spool, const struct ranked *row)
{
    buf_add(rank_key(spool, row), msgid_span(&row->owner));
    return buf_span(&spool->key);
}

static struct span owner_key(struct spool *spool, const struct ranked *row)
{
    struct buf *key = table_key(spool);
    pack_number(key, RELATION_BY_OWNER, 1);
    buf_add(key, msgid_span(&row->owner));
    pack_number(key, row->kind, 1);
    buf_add(key, msgid_span(&row->subject));
    buf_add(key, packed_span(&row->rank));
    return buf_span(key);
}

void ranked_put(struct spool *spool, const struct ranked *row)
{
    table_put(spool, TABLE_RELATIONS, subject_key(spool, row), packed_span(&row->value));
    table_put(spool, TABLE_RELATIONS, owner_key(spool, row), SPAN(""));
}

void ranked_delete(struct spool *spool, const struct ranked *row)
{
    table_delete(spool, TABLE_RELATIONS, subject_key(spool, row));
    table_delete(spool, TABLE_RELATIONS, owner_key(spool, row));
}

/* Reads the first row from the session's key on, of which `shared` octets of rank must match. */
static bool read_from_key(struct spool *spool, struct ranked *row, size_t shared)
{
    struct scan scan =
        table_scan_from(spool, TABLE_RELATIONS, buf_span(&spool->key), BEFORE_RANK + shared);
    if (!table_next(&scan))
        return false;
    bool whole =
        scan.key.len >= MSGID_SIZE && shared + scan.key.len - MSGID_SIZE <= sizeof row->rank.octets;
    if (whole) {
        size_t rest = scan.key.len - MSGID_SIZE;
        row->rank.len = shared;
        packed_add_octets(&row->rank, scan.key.data, rest);
        memcpy(&row->owner, scan.key.data + rest, MSGID_SIZE);
        row->value = packed_of(scan.value);
    } else {
        session_damaged(spool, "a relation is malformed");
    }
    table_end(&scan);
    return whole;
}

bool ranked_first(struct spool *spool, struct ranked *row)
{
    rank_key(spool, row);
    return read_from_key(spool, row, row->rank.len);
}

bool ranked_next(struct spool *spool, struct ranked *row, size_t shared)
{
    /* No key sorts between another and that one with a zero after it. */
    subject_key(spool, row);
    buf_add_char(&spool->key, '\0');
    return read_from_key(spool, row, shared);
}

bool ranked_seek(struct spool *spool, struct ranked *row)
{
    rank_key(spool, row);
    return read_from_key(spool, row, 0);
}

void ranked_walk_owned(struct spool *spool, enum ranked_kind kind, const struct msgid *owner,
                       ranked_visitor *visit, void *context)
{
    struct ranked row = {.kind = kind, .owner = *owner};
    struct scan scan =
        table_scan(spool, TABLE_RELATIONS, span_head(owner_key(spool, &row), 2 + MSGID_SIZE));
    while (table_next(&scan)) {
        struct span value;
        row = (struct ranked){.kind = kind, .owner = *owner};
        unpack_octets(&scan.key, &row.subject, MSGID_SIZE);
        row.rank = packed_of(scan.key);
        if (!table_get(spool, TABLE_RELATIONS, subject_key(spool, &row), &value)) {
            session_damaged(spool, "a relation is missing");
            continue;
        }
        row.value = packed_of(value);
        visit(context, spool, &row);
    }
}

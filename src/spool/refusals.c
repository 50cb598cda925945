#include "spool/refusals.h"

#include "base/limits.h"
#include "base/pack.h"
#include "spool/articles.h"
#include "spool/table.h"
#include "spool/upgrade.h"

static struct span refusal_key(struct spool *spool, const struct origin *origin,
                               const struct msgid *id)
{
    struct buf *key = table_key(spool);
    buf_add(key, msgid_span(id));
    pack_number(key, origin->tag, 8);
    return buf_span(key);
}

static bool take_quota(struct spool *spool, const struct origin *origin, int64_t now,
                       int64_t remember_until)
{
    struct buf *key = table_key(spool), *record = table_value(spool);
    buf_add_text(key, "refusals");
    pack_number(key, origin->tag, 8);
    struct span old;
    int64_t renewal = table_get(spool, TABLE_STATE, buf_span(key), &old) ? unpack_time(&old) : now;
    uint64_t used = renewal > now ? unpack_number(&old, 4) : 0;
    if (used >= LIMIT_REFUSALS)
        return false;
    pack_time(record, used ? renewal : remember_until);
    pack_number(record, used + 1, 4);
    table_put(spool, TABLE_STATE, buf_span(key), buf_span(record));
    return true;
}

void refusals_add(struct spool *spool, const struct origin *origin, const struct msgid *id,
                  struct verdict verdict, int64_t now, int64_t remember_until)
{
    if (!take_quota(spool, origin, now, remember_until))
        return;
    struct buf *record = table_value(spool);
    pack_number(record, origin->scope, 8);
    pack_number(record, verdict.reason, 1);
    pack_time(record, now);
    pack_text(record, span_of(origin->name));
    pack_text(record, span_of(verdict.detail));
    pack_number(record, verdict.by_newer_manifest, 1);
    pack_number(record, verdict.skipped, 1);
    pack_number(record, verdict.in_last_second, 1);
    table_put_until(spool, TABLE_REFUSALS, refusal_key(spool, origin, id), buf_span(record),
                    remember_until);
    spool->counters[COUNTER_GENERATION]++;
}

static struct refusal decode(struct span record)
{
    struct refusal refusal = {0};
    record = span_skip(record, 8);
    refusal.reason = (enum reason)unpack_number(&record, 1);
    refusal.time = unpack_time(&record);
    refusal.origin = unpack_text(&record);
    refusal.detail = unpack_text(&record);
    refusal.by_newer_manifest = unpack_number(&record, 1);
    refusal.skipped = unpack_number(&record, 1);
    refusal.in_last_second = unpack_number(&record, 1);
    return refusal;
}

bool refusals_has(struct spool *spool, const struct origin *origin, const struct msgid *id)
{
    struct span record;
    return table_get(spool, TABLE_REFUSALS, refusal_key(spool, origin, id), &record) &&
           !decode(record).skipped && unpack_number(&record, 8) == origin->scope;
}

void upgrade_refusal_codes(struct spool *spool, struct span key, struct span value)
{
    struct refusal old = decode(value);
    bool skipped = span_is(old.detail, "the setting \"keep\" leaves its group out") ||
                   span_is(old.detail, "you have unsubscribed from its group");
    bool in_last_second = span_is(old.detail, "its epoch was closed by the date that it bears");
    if (!skipped && !in_last_second)
        return;
    struct buf *record = table_value(spool);
    buf_add(record, span_head(value, (size_t)(old.detail.data + old.detail.len - value.data)));
    pack_number(record, old.by_newer_manifest, 1);
    pack_number(record, skipped, 1);
    pack_number(record, in_last_second, 1);
    table_put(spool, TABLE_REFUSALS, key, buf_span(record));
}

bool refusals_forget(struct spool *spool, const struct msgid *id, enum reason reason)
{
    bool any = false;
    struct scan scan = table_scan(spool, TABLE_REFUSALS, msgid_span(id));
    while (table_next(&scan))
        if (decode(scan.value).reason == reason) {
            table_delete_current(&scan);
            any = true;
        }
    return any;
}

void refusals_walk(struct spool *spool, const struct msgid *id,
                   void (*visit)(void *context, const struct refusal *refusal), void *context)
{
    struct scan scan = table_scan(spool, TABLE_REFUSALS, id ? msgid_span(id) : SPAN(""));
    while (table_next(&scan)) {
        struct refusal refusal = decode(scan.value);
        struct entry entry;
        if (id)
            refusal.id = *id;
        else
            unpack_octets(&scan.key, &refusal.id, MSGID_SIZE);
        if (!articles_find(spool, &refusal.id, &entry) || !entry.sequence)
            visit(context, &refusal);
    }
}

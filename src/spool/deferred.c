#include "spool/deferred.h"

#include "base/limits.h"
#include "base/pack.h"
#include "spool/table.h"

/* The first octet of a key, then: */
#define ROW_RECORD "r"  /* ID, origin: the deferral */
#define ROW_BODY "b"    /* origin, sequence: the ID and the article */
#define ROW_WAITING "w" /* what is lacked, sequence: the ID and the origin */
#define ROW_AWAKE "a"   /* rank, what was lacked: the last sequence that waited for it */
#define ROW_LOAD "l"    /* origin: its bodies, their octets, and its IDs */

struct load {
    uint64_t tag, bodies, octets, ids;
};

static struct buf *start_key(struct spool *spool, const char *row, const struct msgid *id)
{
    struct buf *key = table_key(spool);
    buf_add_text(key, row);
    if (id)
        buf_add(key, msgid_span(id));
    return key;
}

static struct span tagged_key(struct spool *spool, const char *row, const struct msgid *id,
                              uint64_t tag)
{
    pack_number(start_key(spool, row, id), tag, 8);
    return buf_span(&spool->key);
}

static struct span body_key(struct spool *spool, const struct deferral *deferral)
{
    tagged_key(spool, ROW_BODY, NULL, deferral->origin.tag);
    pack_number(&spool->key, deferral->sequence, 8);
    return buf_span(&spool->key);
}

static struct span waiting_key(struct spool *spool, const struct deferral *deferral)
{
    struct msgid lacked = msgid_of(span_of(deferral->lacked));
    return tagged_key(spool, ROW_WAITING, &lacked, deferral->sequence);
}

static void put_record(struct spool *spool, const struct deferral *deferral)
{
    struct buf *record = table_value(spool);
    pack_number(record, deferral->origin.scope, 8);
    pack_text(record, span_of(deferral->origin.name));
    pack_number(record, deferral->lack, 1);
    pack_text(record, span_of(deferral->lacked));
    pack_time(record, deferral->since);
    pack_number(record, deferral->run, 8);
    pack_number(record, deferral->sequence, 6);
    pack_number(record, deferral->octets, 4);
    pack_number(record, deferral->shed_octets, 4);
    table_put(spool, TABLE_DEFERRED,
              tagged_key(spool, ROW_RECORD, &deferral->id, deferral->origin.tag), buf_span(record));
}

static struct deferral decode(struct span key, struct span record)
{
    struct deferral deferral;
    unpack_octets(&key, &deferral.id, MSGID_SIZE);
    deferral.origin.tag = unpack_number(&key, 8);
    deferral.origin.scope = unpack_number(&record, 8);
    SPAN_COPY(deferral.origin.name, unpack_text(&record));
    deferral.lack = (enum lack)unpack_number(&record, 1);
    SPAN_COPY(deferral.lacked, unpack_text(&record));
    deferral.since = unpack_time(&record);
    deferral.run = unpack_number(&record, 8);
    deferral.sequence = unpack_number(&record, 6);
    deferral.octets = (uint32_t)unpack_number(&record, 4);
    deferral.shed_octets = (uint32_t)unpack_number(&record, 4);
    return deferral;
}

static bool find(struct spool *spool, uint64_t tag, const struct msgid *id,
                 struct deferral *deferral)
{
    struct span record, key = tagged_key(spool, ROW_RECORD, id, tag);
    if (!deferred_count(spool) || !table_get(spool, TABLE_DEFERRED, key, &record))
        return false;
    *deferral = decode(span_skip(key, 1), record);
    return true;
}

bool deferred_find(struct spool *spool, const struct origin *origin, const struct msgid *id,
                   struct deferral *deferral)
{
    return find(spool, origin->tag, id, deferral);
}

static struct load read_load(struct spool *spool, uint64_t tag)
{
    struct span record = table_read(spool, TABLE_DEFERRED, tagged_key(spool, ROW_LOAD, NULL, tag));
    struct load load = {.tag = tag};
    load.bodies = unpack_number(&record, 8);
    load.octets = unpack_number(&record, 8);
    load.ids = unpack_number(&record, 8);
    return load;
}

/* By -1, 0 or 1 of each. */
static void change_load(struct spool *spool, const struct deferral *deferral, int bodies, int ids)
{
    struct load load = read_load(spool, deferral->origin.tag);
    struct buf *record = table_value(spool);
    pack_number(record, load.bodies + (uint64_t)bodies, 8);
    pack_number(record, load.octets + (uint64_t)bodies * deferral->octets, 8);
    pack_number(record, load.ids + (uint64_t)ids, 8);
    table_put(spool, TABLE_DEFERRED, tagged_key(spool, ROW_LOAD, NULL, load.tag), buf_span(record));
}

bool deferred_has_room(struct spool *spool, const struct origin *origin, const struct msgid *id)
{
    struct deferral earlier;
    return read_load(spool, origin->tag).ids < LIMIT_DEFERRED_IDS ||
           deferred_find(spool, origin, id, &earlier);
}

static void drop_body(struct spool *spool, const struct deferral *deferral)
{
    if (!deferral->octets)
        return;
    table_delete(spool, TABLE_DEFERRED, body_key(spool, deferral));
    change_load(spool, deferral, -1, 0);
}

void deferred_remove(struct spool *spool, const struct deferral *deferral)
{
    drop_body(spool, deferral);
    table_delete(spool, TABLE_DEFERRED, waiting_key(spool, deferral));
    table_delete(spool, TABLE_DEFERRED,
                 tagged_key(spool, ROW_RECORD, &deferral->id, deferral->origin.tag));
    change_load(spool, deferral, 0, -1);
    spool->counters[COUNTER_DEFERRED]--;
}

struct loads {
    struct load all, most_bodies, most_octets;
};

static struct loads read_loads(struct spool *spool)
{
    struct loads loads = {0};
    struct scan scan = table_scan(spool, TABLE_DEFERRED, SPAN(ROW_LOAD));
    while (table_next(&scan)) {
        struct load load = {.tag = unpack_number(&scan.key, 8)};
        loads.all.bodies += load.bodies = unpack_number(&scan.value, 8);
        loads.all.octets += load.octets = unpack_number(&scan.value, 8);
        if (load.bodies > loads.most_bodies.bodies)
            loads.most_bodies = load;
        if (load.octets > loads.most_octets.octets)
            loads.most_octets = load;
    }
    return loads;
}

/* Whether a limit is passed, and then by which origin most. */
static bool find_excess(struct spool *spool, uint64_t *tag)
{
    struct loads loads = read_loads(spool);
    bool too_many = loads.all.bodies > LIMIT_DEFERRED_ARTICLES;
    *tag = too_many ? loads.most_bodies.tag : loads.most_octets.tag;
    return too_many || loads.all.octets > LIMIT_DEFERRED_OCTETS;
}

struct deferred_room deferred_room(struct spool *spool)
{
    /* Shedding a large body leaves a gap, which is no reason to fetch small ones. */
    enum { LEAST_BODIES = 16, LEAST_OCTETS = 1 << 20 };
    struct load all = read_loads(spool).all;
    if (all.bodies + LEAST_BODIES > LIMIT_DEFERRED_ARTICLES ||
        all.octets + LEAST_OCTETS > LIMIT_DEFERRED_OCTETS)
        return (struct deferred_room){0};
    return (struct deferred_room){LIMIT_DEFERRED_ARTICLES - all.bodies,
                                  LIMIT_DEFERRED_OCTETS - all.octets};
}

/* For an ID that an index gave. */
static bool find_indexed(struct spool *spool, uint64_t tag, const struct msgid *id,
                         struct deferral *deferral)
{
    if (find(spool, tag, id, deferral) && (deferral->octets || deferral->shed_octets))
        return true;
    session_damaged(spool, "a deferred article is missing");
    return false;
}

static void shed_oldest(struct spool *spool, uint64_t tag)
{
    struct msgid id = {0};
    struct deferral oldest = {0};
    struct scan scan = table_scan(spool, TABLE_DEFERRED, tagged_key(spool, ROW_BODY, NULL, tag));
    if (table_next(&scan))
        unpack_octets(&scan.value, &id, MSGID_SIZE);
    table_end(&scan);
    if (find_indexed(spool, tag, &id, &oldest) && !oldest.octets) {
        session_damaged(spool, "a deferred article's body belongs to none");
    } else if (spool_ok(spool)) {
        drop_body(spool, &oldest);
        oldest.shed_octets = oldest.octets;
        oldest.octets = 0;
        put_record(spool, &oldest);
    }
}

static void put_body(struct spool *spool, const struct deferral *deferral, struct span raw)
{
    struct buf *value = table_value(spool);
    buf_add(value, msgid_span(&deferral->id));
    buf_add(value, raw);
    table_put(spool, TABLE_DEFERRED, body_key(spool, deferral), buf_span(value));
    buf_truncate(value, MSGID_SIZE);
    pack_number(value, deferral->origin.tag, 8);
    table_put(spool, TABLE_DEFERRED, waiting_key(spool, deferral), buf_span(value));
    change_load(spool, deferral, +1, 0);
}

void deferred_add(struct spool *spool, struct deferral *deferral, struct span raw)
{
    struct deferral earlier;
    if (deferred_find(spool, &deferral->origin, &deferral->id, &earlier)) {
        deferral->since = earlier.since;
        deferred_remove(spool, &earlier);
    }
    deferral->sequence = ++spool->counters[COUNTER_SEQUENCE];
    deferral->octets = (uint32_t)raw.len;
    deferral->shed_octets = 0;
    spool->counters[COUNTER_DEFERRED]++;
    spool->counters[COUNTER_GENERATION]++;
    put_record(spool, deferral);
    change_load(spool, deferral, 0, +1);
    if (raw.len)
        put_body(spool, deferral, raw);
    for (uint64_t tag; find_excess(spool, &tag);)
        shed_oldest(spool, tag);
}

void deferred_walk(struct spool *spool, const struct msgid *id,
                   bool (*visit)(void *context, const struct deferral *deferral), void *context)
{
    if (!deferred_count(spool))
        return;
    struct scan scan =
        table_scan_from(spool, TABLE_DEFERRED, buf_span(start_key(spool, ROW_RECORD, id)), 1);
    while (table_next(&scan)) {
        struct deferral deferral = decode(scan.key, scan.value);
        if ((id && !msgid_equal(id, &deferral.id)) || !visit(context, &deferral))
            break;
    }
    table_end(&scan);
}

struct waiter {
    uint64_t sequence, tag;
    struct msgid id;
};

static bool first_waiter(struct spool *spool, const struct msgid *lacked, struct waiter *waiter)
{
    struct scan scan =
        table_scan(spool, TABLE_DEFERRED, buf_span(start_key(spool, ROW_WAITING, lacked)));
    if (!table_next(&scan))
        return false;
    waiter->sequence = unpack_number(&scan.key, 8);
    unpack_octets(&scan.value, &waiter->id, MSGID_SIZE);
    waiter->tag = unpack_number(&scan.value, 8);
    table_end(&scan);
    return true;
}

bool deferred_awaits(struct spool *spool, const struct msgid *lacked)
{
    struct waiter waiter;
    return deferred_count(spool) && first_waiter(spool, lacked, &waiter);
}

/* The lowest is taken first. */
enum { RANK_FIRST, RANK_USUAL, RANK_PUT_OFF };

struct awake {
    uint8_t rank;
    struct msgid lacked;
    uint64_t last_sequence;
};

static struct span awake_key(struct spool *spool, uint8_t rank, const struct msgid *lacked)
{
    struct buf *key = start_key(spool, ROW_AWAKE, NULL);
    pack_number(key, rank, 1);
    buf_add(key, msgid_span(lacked));
    return buf_span(key);
}

static void wake(struct spool *spool, uint8_t rank, const struct msgid *lacked)
{
    if (!deferred_awaits(spool, lacked))
        return;
    /* One that is deferred anew gets a later sequence, and so sleeps on. */
    pack_number(table_value(spool), spool->counters[COUNTER_SEQUENCE], 8);
    table_put(spool, TABLE_DEFERRED, awake_key(spool, rank, lacked), buf_span(&spool->value));
}

void deferred_wake(struct spool *spool, const struct msgid *lacked)
{
    wake(spool, RANK_USUAL, lacked);
}

void deferred_wake_first(struct spool *spool, const struct msgid *lacked)
{
    wake(spool, RANK_FIRST, lacked);
}

void deferred_put_off(struct spool *spool, const struct msgid *lacked)
{
    if (table_delete(spool, TABLE_DEFERRED, awake_key(spool, RANK_USUAL, lacked)))
        wake(spool, RANK_PUT_OFF, lacked);
}

static bool first_awake(struct spool *spool, bool also_put_off, struct awake *awake)
{
    if (!deferred_count(spool))
        return false;
    struct scan scan = table_scan(spool, TABLE_DEFERRED, SPAN(ROW_AWAKE));
    if (!table_next(&scan))
        return false;
    awake->rank = (uint8_t)unpack_number(&scan.key, 1);
    unpack_octets(&scan.key, &awake->lacked, MSGID_SIZE);
    awake->last_sequence = unpack_number(&scan.value, 8);
    table_end(&scan);
    return also_put_off || awake->rank != RANK_PUT_OFF;
}

bool deferred_any_awake(struct spool *spool)
{
    struct awake awake;
    return first_awake(spool, true, &awake);
}

bool deferred_any_urgent(struct spool *spool)
{
    struct awake awake;
    return first_awake(spool, false, &awake);
}

static bool take(struct spool *spool, const struct waiter *waiter, struct deferral *deferral,
                 struct buf *raw)
{
    struct span body = SPAN("");
    if (!find_indexed(spool, waiter->tag, &waiter->id, deferral))
        return false;
    if (deferral->octets)
        table_get(spool, TABLE_DEFERRED, body_key(spool, deferral), &body);
    buf_add(raw, span_skip(body, MSGID_SIZE));
    deferred_remove(spool, deferral);
    return true;
}

bool deferred_take_awake(struct spool *spool, bool also_put_off, struct deferral *deferral,
                         struct buf *raw)
{
    struct waiter waiter;
    for (struct awake awake; first_awake(spool, also_put_off, &awake);) {
        uint64_t last = awake.last_sequence;
        bool taken = first_waiter(spool, &awake.lacked, &waiter) && waiter.sequence <= last &&
                     take(spool, &waiter, deferral, raw);
        if (!taken || !first_waiter(spool, &awake.lacked, &waiter) || waiter.sequence > last)
            table_delete(spool, TABLE_DEFERRED, awake_key(spool, awake.rank, &awake.lacked));
        if (taken)
            return true;
    }
    return false;
}

uint64_t deferred_count(const struct spool *spool)
{
    return spool->counters[COUNTER_DEFERRED];
}

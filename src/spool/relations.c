#include "spool/relations.h"

#include "base/pack.h"
#include "spool/ranked.h"
#include "spool/table.h"

static struct span subject_key(struct spool *spool, const struct relation *relation)
{
    struct buf *key = table_key(spool);
    pack_number(key, relation->kind, 1);
    buf_add(key, msgid_span(&relation->subject));
    buf_add(key, msgid_span(&relation->owner));
    return buf_span(key);
}

static struct span owner_key(struct spool *spool, const struct relation *relation)
{
    struct buf *key = table_key(spool);
    pack_number(key, RELATION_BY_OWNER, 1);
    buf_add(key, msgid_span(&relation->owner));
    pack_number(key, relation->kind, 1);
    buf_add(key, msgid_span(&relation->subject));
    return buf_span(key);
}

static void put(struct spool *spool, const struct relation *relation, struct span value)
{
    struct buf *record = table_value(spool);
    pack_octets(record, &relation->author, KEY_SIZE);
    pack_number(record, relation->group, 4);
    pack_time(record, relation->date);
    pack_number(record, relation->sequence, 6);
    buf_add(record, value);
    table_put(spool, TABLE_RELATIONS, subject_key(spool, relation), buf_span(record));
    table_put(spool, TABLE_RELATIONS, owner_key(spool, relation), SPAN(""));
}

struct msgid relations_subject(const struct msgid *id, struct span more)
{
    struct buf both = {0};
    buf_add(&both, msgid_span(id));
    buf_add(&both, more);
    struct msgid subject = msgid_of(buf_span(&both));
    buf_free(&both);
    return subject;
}

struct relation relations_make(enum relation_kind kind, const struct msgid *subject,
                               const struct entry *owner)
{
    return (struct relation){.kind = kind,
                             .subject = *subject,
                             .owner = owner->id,
                             .author = owner->author,
                             .group = owner->group,
                             .date = owner->date,
                             .sequence = owner->sequence};
}

void relations_add(struct spool *spool, enum relation_kind kind, const struct msgid *subject,
                   const struct entry *owner, struct span value)
{
    struct relation relation = relations_make(kind, subject, owner);
    put(spool, &relation, value);
}

void relations_put(struct spool *spool, const struct relation *relation)
{
    put(spool, relation, buf_span(&relation->value));
}

void relations_delete(struct spool *spool, const struct relation *relation)
{
    table_delete(spool, TABLE_RELATIONS, subject_key(spool, relation));
    table_delete(spool, TABLE_RELATIONS, owner_key(spool, relation));
}

static void read_record(struct relation *relation, struct span record)
{
    unpack_octets(&record, &relation->author, KEY_SIZE);
    relation->group = (uint32_t)unpack_number(&record, 4);
    relation->date = unpack_time(&record);
    relation->sequence = unpack_number(&record, 6);
    buf_add(&relation->value, record);
}

struct relation relations_decode(struct span key, struct span record)
{
    struct relation relation = {.kind = (enum relation_kind)unpack_number(&key, 1)};
    unpack_octets(&key, &relation.subject, MSGID_SIZE);
    unpack_octets(&key, &relation.owner, MSGID_SIZE);
    read_record(&relation, record);
    return relation;
}

static void collect(struct relations *relations, struct relation relation, struct span record)
{
    read_record(&relation, record);
    relations->items = mem_grow(relations->items, relations->count, sizeof relation);
    relations->items[relations->count++] = relation;
}

static int by_arrival(const void *a, const void *b)
{
    uint64_t first = ((const struct relation *)a)->sequence,
             second = ((const struct relation *)b)->sequence;
    return (first > second) - (first < second);
}

struct relations relations_to(struct spool *spool, enum relation_kind kind,
                              const struct msgid *subject)
{
    struct relations relations = {0};
    struct relation relation = {.kind = kind, .subject = *subject};
    struct scan scan = table_scan(spool, TABLE_RELATIONS,
                                  span_head(subject_key(spool, &relation), 1 + MSGID_SIZE));
    while (table_next(&scan)) {
        unpack_octets(&scan.key, &relation.owner, MSGID_SIZE);
        collect(&relations, relation, scan.value);
    }
    if (relations.count > 1)
        qsort(relations.items, relations.count, sizeof relation, by_arrival);
    return relations;
}

struct relations relations_from(struct spool *spool, enum relation_kind kind,
                                const struct msgid *owner)
{
    struct relations relations = {0};
    struct relation relation = {.kind = kind, .owner = *owner};
    struct scan scan =
        table_scan(spool, TABLE_RELATIONS, span_head(owner_key(spool, &relation), 2 + MSGID_SIZE));
    while (table_next(&scan)) {
        struct span record;
        unpack_octets(&scan.key, &relation.subject, MSGID_SIZE);
        if (table_get(spool, TABLE_RELATIONS, subject_key(spool, &relation), &record))
            collect(&relations, relation, record);
    }
    return relations;
}

void relations_free(struct relations *relations)
{
    for (size_t i = 0; i < relations->count; i++)
        buf_free(&relations->items[i].value);
    free(relations->items);
    *relations = (struct relations){0};
}

size_t relations_count(struct spool *spool, enum relation_kind kind, const struct msgid *subject,
                       size_t max)
{
    struct relation relation = {.kind = kind, .subject = *subject};
    struct scan scan = table_scan(spool, TABLE_RELATIONS,
                                  span_head(subject_key(spool, &relation), 1 + MSGID_SIZE));
    size_t count = 0;
    while (count < max && table_next(&scan))
        count++;
    table_end(&scan);
    return count;
}

/* Says whether the owner held a lineage, and then sets *lineage to that. */
static bool drop_rows(struct spool *spool, struct msgid owner, struct msgid *lineage)
{
    bool held = false;
    struct relation relation = {.owner = owner};
    struct scan scan =
        table_scan(spool, TABLE_RELATIONS, span_head(owner_key(spool, &relation), 1 + MSGID_SIZE));
    while (table_next(&scan)) {
        /* What is left of the key is the kind, the subject and any rank. */
        struct buf *key = table_key(spool);
        buf_add(key, scan.key);
        buf_add(key, msgid_span(&owner));
        if (unpack_number(&scan.key, 1) == RANKED_LINEAGE) {
            unpack_octets(&scan.key, lineage, MSGID_SIZE);
            held = true;
        }
        table_delete_current(&scan);
        table_delete(spool, TABLE_RELATIONS, buf_span(key));
    }
    return held;
}

void relations_drop_owned(struct spool *spool, const struct msgid *owner)
{
    struct msgid lineage;
    if (drop_rows(spool, *owner, &lineage))
        drop_rows(spool, lineage, &lineage);
}

void relations_restore(struct spool *spool, struct span key, struct span record)
{
    if (key.len <= MSGID_SIZE || key.data[0] == RELATION_BY_OWNER)
        return;
    table_put(spool, TABLE_RELATIONS, key, record);
    struct buf *second = table_key(spool);
    pack_number(second, RELATION_BY_OWNER, 1);
    buf_add(second, span_skip(key, key.len - MSGID_SIZE));
    buf_add(second, span_head(key, key.len - MSGID_SIZE));
    table_put(spool, TABLE_RELATIONS, buf_span(second), SPAN(""));
}

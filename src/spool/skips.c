#include "spool/skips.h"

#include "base/pack.h"
#include "spool/table.h"

/* Rows of the table "state" */
#define ROW_ARTICLE "skip-article" /* then a Message-ID: the scope and the date */
#define ROW_PINNED "skip-pinned"   /* then a Message-ID */
#define ROW_GROUP "skip-group"     /* then a Group ID: the stamp */

void skips_add(struct spool *spool, const struct msgid *id, struct skip skip,
               int64_t remember_until)
{
    struct buf *record = table_value(spool);
    struct span key = table_named_key(spool, ROW_ARTICLE, msgid_span(id));
    pack_number(record, skip.scope, 8);
    pack_time(record, skip.date);
    table_put(spool, TABLE_STATE, key, buf_span(record));
    if (remember_until != SKIPS_FOR_EVER)
        session_forget_at(spool, remember_until, TABLE_STATE, key);
}

bool skips_find(struct spool *spool, const struct msgid *id, struct skip *skip)
{
    struct span record;
    if (!table_get(spool, TABLE_STATE, table_named_key(spool, ROW_ARTICLE, msgid_span(id)),
                   &record))
        return false;
    if (skip) {
        skip->scope = unpack_number(&record, 8);
        skip->date = unpack_time(&record);
    }
    return true;
}

void skips_note_pinned(struct spool *spool, const struct msgid *post)
{
    table_put(spool, TABLE_STATE, table_named_key(spool, ROW_PINNED, msgid_span(post)), SPAN(""));
}

bool skips_is_pinned(struct spool *spool, const struct msgid *post)
{
    return table_has(spool, TABLE_STATE, table_named_key(spool, ROW_PINNED, msgid_span(post)));
}

void skips_note_group(struct spool *spool, struct span group, const struct msgid *article)
{
    table_put(spool, TABLE_STATE, table_named_key(spool, ROW_GROUP, group),
              span_head(msgid_span(article), 8));
}

bool skips_next_group(struct spool *spool, struct skipped_group *group)
{
    struct span after = span_make(group->id.text, strlen(group->id.text) + 1);
    struct scan scan = table_scan_from(spool, TABLE_STATE, table_named_key(spool, ROW_GROUP, after),
                                       strlen(ROW_GROUP));
    if (!table_next(&scan))
        return false;
    SPAN_COPY(group->id.text, scan.key);
    group->stamp = unpack_number(&scan.value, 8);
    table_end(&scan);
    return true;
}

void skips_forget_group(struct spool *spool, const struct skipped_group *group)
{
    struct span key = table_named_key(spool, ROW_GROUP, span_of(group->id.text)), record;
    if (table_get(spool, TABLE_STATE, key, &record) && unpack_number(&record, 8) == group->stamp)
        table_delete(spool, TABLE_STATE, key);
}

#include "spool/skips.h"

#include "base/pack.h"
#include "spool/table.h"

/* Rows of the table "state" */
#define ROW_ARTICLE "skip-article" /* then a Message-ID: the scope */
#define ROW_PINNED "skip-pinned"   /* then a Message-ID */
#define ROW_GROUP "skip-group"     /* then a Group ID: the stamp */

static struct span row_key(struct spool *spool, const char *row, struct span name)
{
    struct buf *key = table_key(spool);
    buf_add_text(key, row);
    buf_add(key, name);
    return buf_span(key);
}

void skips_add(struct spool *spool, const struct msgid *id, uint64_t scope, int64_t remember_until)
{
    struct buf *record = table_value(spool);
    struct span key = row_key(spool, ROW_ARTICLE, msgid_span(id));
    pack_number(record, scope, 8);
    table_put(spool, TABLE_STATE, key, buf_span(record));
    if (remember_until != SKIPS_FOR_EVER)
        session_forget_at(spool, remember_until, TABLE_STATE, key);
}

bool skips_find(struct spool *spool, const struct msgid *id, uint64_t *scope)
{
    struct span record;
    if (!table_get(spool, TABLE_STATE, row_key(spool, ROW_ARTICLE, msgid_span(id)), &record))
        return false;
    if (scope)
        *scope = unpack_number(&record, 8);
    return true;
}

void skips_note_pinned(struct spool *spool, const struct msgid *post, int64_t remember_until)
{
    struct span key = row_key(spool, ROW_PINNED, msgid_span(post));
    table_put(spool, TABLE_STATE, key, SPAN(""));
    session_forget_at(spool, remember_until, TABLE_STATE, key);
}

bool skips_is_pinned(struct spool *spool, const struct msgid *post)
{
    struct span nothing;
    return table_get(spool, TABLE_STATE, row_key(spool, ROW_PINNED, msgid_span(post)), &nothing);
}

void skips_note_group(struct spool *spool, struct span group, const struct msgid *article)
{
    table_put(spool, TABLE_STATE, row_key(spool, ROW_GROUP, group),
              span_head(msgid_span(article), 8));
}

bool skips_next_group(struct spool *spool, struct skipped_group *group)
{
    struct span after = span_make(group->id.text, strlen(group->id.text) + 1);
    struct scan scan =
        table_scan_from(spool, TABLE_STATE, row_key(spool, ROW_GROUP, after), strlen(ROW_GROUP));
    if (!table_next(&scan))
        return false;
    SPAN_COPY(group->id.text, scan.key);
    group->stamp = unpack_number(&scan.value, 8);
    table_end(&scan);
    return true;
}

void skips_forget_group(struct spool *spool, const struct skipped_group *group)
{
    struct span key = row_key(spool, ROW_GROUP, span_of(group->id.text)), record;
    if (table_get(spool, TABLE_STATE, key, &record) && unpack_number(&record, 8) == group->stamp)
        table_delete(spool, TABLE_STATE, key);
}

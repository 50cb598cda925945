#include "spool/skips.h"

#include "base/pack.h"
#include "spool/table.h"

/* Rows of the table "state" */
#define ROW_ARTICLE "skip-article" /* then a Message-ID: the scope, and when it would expire */
#define ROW_PINNED "skip-pinned"   /* then a Message-ID: the scope.  It is never forgotten */
#define ROW_GROUP "skip-group"     /* then a Group ID: the stamp */

struct skip {
    uint64_t scope;  /* 0 until the article has been skipped */
    int64_t expires; /* 0 if that is not known */
};

static struct skip get(struct spool *spool, const char *row, const struct msgid *id)
{
    struct span record = SPAN("");
    struct skip skip;
    table_get(spool, TABLE_STATE, table_named_key(spool, row, msgid_span(id)), &record);
    skip.scope = unpack_number(&record, 8);
    skip.expires = (int64_t)unpack_number(&record, 8);
    return skip;
}

static void put(struct spool *spool, const char *row, const struct msgid *id, struct skip skip,
                int64_t remember_until)
{
    struct buf *record = table_value(spool);
    struct span key = table_named_key(spool, row, msgid_span(id));
    pack_number(record, skip.scope, 8);
    pack_number(record, (uint64_t)skip.expires, 8);
    table_put(spool, TABLE_STATE, key, buf_span(record));
    if (remember_until != SKIPS_FOR_EVER)
        session_forget_at(spool, remember_until, TABLE_STATE, key);
}

void skips_note_expiry(struct spool *spool, const struct msgid *id, int64_t expires,
                       int64_t remember_until)
{
    if (!skips_find(spool, id, NULL))
        put(spool, ROW_ARTICLE, id, (struct skip){.expires = expires}, remember_until);
}

void skips_add(struct spool *spool, const struct msgid *id, uint64_t scope, int64_t remember_until)
{
    struct skip skip = {scope, get(spool, ROW_ARTICLE, id).expires};
    if (skips_is_pinned(spool, id))
        put(spool, ROW_PINNED, id, skip, SKIPS_FOR_EVER);
    else
        put(spool, ROW_ARTICLE, id, skip, skip.expires ? SKIPS_FOR_EVER : remember_until);
}

bool skips_find(struct spool *spool, const struct msgid *id, uint64_t *scope)
{
    uint64_t found = get(spool, ROW_ARTICLE, id).scope;
    if (!found)
        found = get(spool, ROW_PINNED, id).scope;
    if (scope)
        *scope = found;
    return found != 0;
}

/* The post's row moves, since one that is due to be forgotten cannot be kept. */
bool skips_note_pinned(struct spool *spool, const struct msgid *post, int64_t now)
{
    if (skips_is_pinned(spool, post))
        return false;
    struct skip skip = get(spool, ROW_ARTICLE, post);
    bool has_expired = skip.expires && skip.expires < now;
    table_delete(spool, TABLE_STATE, table_named_key(spool, ROW_ARTICLE, msgid_span(post)));
    put(spool, ROW_PINNED, post, has_expired ? (struct skip){0} : skip, SKIPS_FOR_EVER);
    return has_expired;
}

bool skips_is_pinned(struct spool *spool, const struct msgid *post)
{
    struct span nothing;
    return table_get(spool, TABLE_STATE, table_named_key(spool, ROW_PINNED, msgid_span(post)),
                     &nothing);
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

#include "spool/file_uses.h"

#include "article/attachment.h"
#include "base/pack.h"
#include "spool/table.h"

/* The table has two sorts of row, told apart by the first octet of the key:
 *
 *     BY_BLOB, the blob's digits, article, is mail     size, group, date, tries, next try, sender
 *     BY_ARTICLE, article, is mail                     the digits of each of its blobs */
enum { BY_BLOB, BY_ARTICLE };

static struct span key_of(struct spool *spool, struct span digits, uint32_t group,
                          const struct msgid *article)
{
    struct buf *key = table_key(spool);
    pack_number(key, digits.len ? BY_BLOB : BY_ARTICLE, 1);
    buf_add(key, digits);
    buf_add(key, msgid_span(article));
    pack_number(key, group == FILE_USE_MAIL, 1);
    return buf_span(key);
}

static struct span use_key(struct spool *spool, const struct file_use *use)
{
    return key_of(spool, span_of(blob_id_digits(&use->blob.id)), use->group, &use->article);
}

static void put(struct spool *spool, const struct file_use *use)
{
    struct buf *record = table_value(spool);
    pack_number(record, use->blob.size, 4);
    pack_number(record, use->group, 4);
    pack_time(record, use->date);
    pack_number(record, use->tries, 1);
    pack_time(record, use->next_try);
    pack_number(record, use->sender, 1);
    table_put(spool, TABLE_FILES, use_key(spool, use), buf_span(record));
}

void file_uses_add(struct spool *spool, uint32_t group, const struct article *article)
{
    struct attachments found;
    if (!article->blobs.data || !attachment_parse_blobs(article->blobs, &found))
        return;
    struct buf all = {0};
    for (size_t i = 0; i < found.blob_count; i++) {
        put(spool, &(struct file_use){found.blobs[i], article->id, group, .date = article->date});
        buf_add_text(&all, blob_id_digits(&found.blobs[i].id));
    }
    table_put(spool, TABLE_FILES, key_of(spool, SPAN(""), group, &article->id), buf_span(&all));
    buf_free(&all);
}

void file_uses_drop(struct spool *spool, uint32_t group, const struct msgid *article)
{
    struct span stored;
    if (!table_get(spool, TABLE_FILES, key_of(spool, SPAN(""), group, article), &stored))
        return;
    struct buf all = {0};
    buf_add(&all, stored);
    for (struct span rest = buf_span(&all); rest.len; rest = span_skip(rest, BLOB_DIGITS))
        table_delete(spool, TABLE_FILES,
                     key_of(spool, span_head(rest, BLOB_DIGITS), group, article));
    table_delete(spool, TABLE_FILES, key_of(spool, SPAN(""), group, article));
    buf_free(&all);
}

void file_uses_update(struct spool *spool, const struct file_use *use)
{
    if (table_has(spool, TABLE_FILES, use_key(spool, use)))
        put(spool, use);
}

void file_uses_walk(struct spool *spool, const struct blob_id *blob,
                    bool (*visit)(void *context, const struct file_use *use), void *context)
{
    struct buf *prefix = table_key(spool);
    pack_number(prefix, BY_BLOB, 1);
    buf_add_text(prefix, blob ? blob_id_digits(blob) : "");
    struct scan scan = table_scan(spool, TABLE_FILES, buf_span(prefix));
    for (bool going = true; going && table_next(&scan);) {
        struct file_use use = {0};
        if (blob) {
            use.blob.id = *blob;
        } else if (blob_id_from_digits(span_head(scan.key, BLOB_DIGITS), &use.blob.id)) {
            scan.key = span_skip(scan.key, BLOB_DIGITS);
        } else {
            session_damaged(spool, "a row of files names no blob");
            break;
        }
        unpack_octets(&scan.key, &use.article, MSGID_SIZE);
        use.blob.size = unpack_number(&scan.value, 4);
        use.group = (uint32_t)unpack_number(&scan.value, 4);
        use.date = unpack_time(&scan.value);
        use.tries = (uint8_t)unpack_number(&scan.value, 1);
        use.next_try = unpack_time(&scan.value);
        use.sender = (enum file_sender)unpack_number(&scan.value, 1);
        going = visit(context, &use);
    }
    table_end(&scan);
}

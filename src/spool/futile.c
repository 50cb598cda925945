#include "spool/futile.h"

#include "base/pack.h"
#include "spool/groups.h"
#include "spool/table.h"

/* Rows of the table "deferred", beside those of deferred.c.  A group stands as msgid_of its ID. */
#define ROW_ANSWER "m"       /* group, origin: a Message-ID */
#define ROW_SITE "s"         /* group */
#define ROW_OLD "o"          /* the Group ID itself */
#define ROW_OLD_MANIFEST "O" /* Message-ID: the Group ID */

static struct span row_key(struct spool *spool, const char *row, struct span group,
                           const struct origin *origin)
{
    struct msgid name = msgid_of(group);
    table_named_key(spool, row, msgid_span(&name));
    if (origin)
        pack_number(&spool->key, origin->tag, 8);
    return buf_span(&spool->key);
}

void futile_note_answer(struct spool *spool, const struct origin *origin, struct span group,
                        const struct msgid *manifest, int64_t remember_until)
{
    table_put_until(spool, TABLE_DEFERRED, row_key(spool, ROW_ANSWER, group, origin),
                    msgid_span(manifest), remember_until);
}

bool futile_last_answer(struct spool *spool, const struct origin *origin, struct span group,
                        struct msgid *manifest)
{
    struct span value;
    if (!table_get(spool, TABLE_DEFERRED, row_key(spool, ROW_ANSWER, group, origin), &value))
        return false;
    unpack_octets(&value, manifest, MSGID_SIZE);
    return true;
}

void futile_note_site(struct spool *spool, struct span group, int64_t remember_until)
{
    table_put_until(spool, TABLE_DEFERRED, row_key(spool, ROW_SITE, group, NULL), SPAN(""),
                    remember_until);
}

bool futile_is_site(struct spool *spool, struct span group)
{
    return table_has(spool, TABLE_DEFERRED, row_key(spool, ROW_SITE, group, NULL));
}

bool futile_note_old(struct spool *spool, struct span group, const struct msgid *manifest,
                     int64_t remember_until)
{
    bool known = futile_is_old(spool, group);
    table_put_until(spool, TABLE_DEFERRED, table_named_key(spool, ROW_OLD, group), SPAN(""),
                    remember_until);
    table_put_until(spool, TABLE_DEFERRED,
                    table_named_key(spool, ROW_OLD_MANIFEST, msgid_span(manifest)), group,
                    remember_until);
    return !known;
}

bool futile_is_old(struct spool *spool, struct span group)
{
    return table_has(spool, TABLE_DEFERRED, table_named_key(spool, ROW_OLD, group)) &&
           !groups_find(spool, group);
}

bool futile_old_of(struct spool *spool, const struct msgid *manifest, struct group_id *group)
{
    struct span id;
    if (!table_get(spool, TABLE_DEFERRED,
                   table_named_key(spool, ROW_OLD_MANIFEST, msgid_span(manifest)), &id))
        return false;
    SPAN_COPY(group->text, id);
    return !groups_find(spool, span_of(group->text));
}

bool futile_next_old(struct spool *spool, struct group_id *group)
{
    struct scan scan = table_scan_after(spool, TABLE_DEFERRED,
                                        table_named_key(spool, ROW_OLD, span_of(group->text)), 1);
    bool found = false;
    while (!found && table_next(&scan)) {
        SPAN_COPY(group->text, scan.key);
        found = !groups_find(spool, span_of(group->text));
    }
    table_end(&scan);
    return found;
}

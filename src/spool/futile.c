#include "spool/futile.h"

#include "base/pack.h"
#include "spool/table.h"

/* Rows of the table "deferred", beside those of deferred.c.  A group stands as msgid_of its ID. */
#define ROW_ANSWER "m" /* group, origin: a Message-ID */
#define ROW_SITE "s"   /* group */

static struct span row_key(struct spool *spool, const char *row, struct span group,
                           const struct origin *origin)
{
    struct buf *key = table_key(spool);
    struct msgid name = msgid_of(group);
    buf_add_text(key, row);
    buf_add(key, msgid_span(&name));
    if (origin)
        pack_number(key, origin->tag, 8);
    return buf_span(key);
}

static void put_until(struct spool *spool, struct span key, struct span value, int64_t until)
{
    table_put(spool, TABLE_DEFERRED, key, value);
    session_forget_at(spool, until, TABLE_DEFERRED, key);
}

void futile_note_answer(struct spool *spool, const struct origin *origin, struct span group,
                        const struct msgid *manifest, int64_t remember_until)
{
    put_until(spool, row_key(spool, ROW_ANSWER, group, origin), msgid_span(manifest),
              remember_until);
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
    put_until(spool, row_key(spool, ROW_SITE, group, NULL), SPAN(""), remember_until);
}

bool futile_is_site(struct spool *spool, struct span group)
{
    struct span nothing;
    return table_get(spool, TABLE_DEFERRED, row_key(spool, ROW_SITE, group, NULL), &nothing);
}

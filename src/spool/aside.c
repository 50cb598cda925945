#include "spool/aside.h"

#include "base/pack.h"
#include "spool/known.h"
#include "spool/skips.h"
#include "spool/table.h"

/* Rows of the table "state" */
#define ROW_MARK "aside"    /* then a Message-ID */
#define ROW_BEFORE "public" /* then a Group ID: its last manifest that was not marked, in brief */
#define ROW_OLD "old"       /* then a Message-ID: see aside_note_old */
#define ROW_WANTED "wanted" /* then a Message-ID: the name of the peer that has it */

bool aside_is_marked(struct spool *spool, const struct msgid *id)
{
    return table_has(spool, TABLE_STATE, table_named_key(spool, ROW_MARK, msgid_span(id)));
}

bool aside_any(struct spool *spool)
{
    return table_has_prefix(spool, TABLE_STATE, SPAN(ROW_MARK));
}

/* Whether the spool has had or skipped the article, and if so its date. */
static bool has_had(struct spool *spool, const struct msgid *id, int64_t *date)
{
    struct entry entry;
    struct skip skip;
    if (articles_find(spool, id, &entry))
        *date = entry.date;
    else if (skips_find(spool, id, &skip))
        *date = skip.date;
    else
        return false;
    return true;
}

static struct span old_key(struct spool *spool, const struct msgid *id)
{
    return table_named_key(spool, ROW_OLD, msgid_span(id));
}

bool aside_known_publicly(struct spool *spool, const struct msgid *id, int64_t horizon)
{
    int64_t date;
    return ((has_had(spool, id, &date) && date >= horizon) ||
            table_has(spool, TABLE_STATE, old_key(spool, id))) &&
           !aside_is_marked(spool, id);
}

void aside_note_old(struct spool *spool, const struct msgid *id, int64_t remember_until)
{
    table_put_until(spool, TABLE_STATE, old_key(spool, id), SPAN(""), remember_until);
}

void aside_forget_old(struct spool *spool, const struct msgid *id)
{
    table_delete(spool, TABLE_STATE, old_key(spool, id));
}

bool aside_reopen(struct spool *spool, const struct msgid *id, int64_t horizon, int64_t window,
                  int64_t remember_until)
{
    int64_t date;
    if (!aside_known_publicly(spool, id, horizon) || (has_had(spool, id, &date) && date >= window))
        return false;
    table_put_until(spool, TABLE_STATE, table_named_key(spool, ROW_MARK, msgid_span(id)), SPAN(""),
                    remember_until);
    return true;
}

bool aside_manifest_known_publicly(struct spool *spool, struct span id, uint64_t *iterations)
{
    struct group *group = groups_find(spool, id);
    struct manifest *skipped = known_manifest(spool, id);
    bool only_aside = skipped && aside_is_marked(spool, &skipped->id);
    bool has_skipped = skipped != NULL;
    manifest_free(skipped);
    if (has_skipped && !only_aside)
        return true;
    if (!has_skipped && (!group || !group->has_manifest))
        return false;
    if (!has_skipped && !aside_is_marked(spool, &group->manifest_id)) {
        const struct manifest *manifest = iterations ? groups_manifest(spool, group) : NULL;
        if (iterations)
            *iterations = manifest && manifest->chain ? chain_iterations(manifest->chain) : 0;
        return true;
    }
    struct span before = table_read(spool, TABLE_STATE, table_named_key(spool, ROW_BEFORE, id));
    bool known = unpack_number(&before, 1);
    if (iterations)
        *iterations = unpack_number(&before, 8);
    return known;
}

/* The manifest that comes aside may replace the one that the public pull knows of. */
static void note_manifest_before(struct spool *spool, struct span group)
{
    uint64_t iterations = 0;
    bool known = aside_manifest_known_publicly(spool, group, &iterations);
    struct buf *record = table_value(spool);
    pack_number(record, known, 1);
    pack_number(record, iterations, 8);
    table_put(spool, TABLE_STATE, table_named_key(spool, ROW_BEFORE, group), buf_span(record));
}

void aside_mark(struct spool *spool, const struct article *article, int64_t remember_until)
{
    if (has_had(spool, &article->id, &(int64_t){0}))
        return;
    bool is_manifest = article->kind == KIND_MANIFEST && group_id_valid(article->group);
    if (is_manifest)
        note_manifest_before(spool, article->group);
    struct span key = table_named_key(spool, ROW_MARK, msgid_span(&article->id));
    table_put(spool, TABLE_STATE, key, SPAN(""));
    if (!is_manifest)
        session_forget_at(spool, remember_until, TABLE_STATE, key);
}

bool aside_unmark(struct spool *spool, const struct article *copy)
{
    if (!aside_is_marked(spool, &copy->id))
        return true;
    struct held held;
    bool sound =
        !articles_load(spool, &copy->id, &held) || span_equal(held.article.stamp, copy->stamp);
    articles_release(&held);
    if (sound)
        table_delete(spool, TABLE_STATE, table_named_key(spool, ROW_MARK, msgid_span(&copy->id)));
    return sound;
}

void aside_want(struct spool *spool, const struct msgid *id, struct span peer,
                int64_t remember_until)
{
    table_put_until(spool, TABLE_STATE, table_named_key(spool, ROW_WANTED, msgid_span(id)), peer,
                    remember_until);
}

void aside_add_wanted(struct spool *spool, const char *peer, struct msgid_list *ids)
{
    struct msgid id;
    struct scan scan = table_scan(spool, TABLE_STATE, SPAN(ROW_WANTED));
    while (table_next(&scan))
        if (!peer || span_is(scan.value, peer)) {
            unpack_octets(&scan.key, &id, MSGID_SIZE);
            msgid_list_add(ids, id);
        }
}

void aside_forget_wanted(struct spool *spool, const struct msgid *id)
{
    table_delete(spool, TABLE_STATE, table_named_key(spool, ROW_WANTED, msgid_span(id)));
}

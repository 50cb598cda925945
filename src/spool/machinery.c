/* RANKED_MACHINERY has a named group and a signer together as its subject, and the index of the
 * council's group as its rank. */
#include "spool/machinery.h"

#include "article/json.h"
#include "base/pack.h"
#include "spool/ranked.h"
#include "spool/relations.h"

/* This is asked for each article that is read, so only so many councils are looked at. */
enum { MOST_COUNCILS = 4 };

/* No council has more groups than this for its programs; the rest are not looked at. */
enum { MOST_NAMED = 32 };

struct named_groups {
    struct span ids[MOST_NAMED];
    size_t count;
};

/* A council speaks only for groups beside its own: "unseenet.names" for "unseenet.*". */
static void add_if_beside(struct named_groups *named, struct span council, const json_t *value)
{
    struct span id = json_span(value), parent = group_id_name(council);
    while (parent.len && parent.data[parent.len - 1] != '.')
        parent.len--;
    if (named->count < MOST_NAMED && group_id_valid(id) && !span_equal(id, council) &&
        span_equal(span_head(id, parent.len), parent))
        named->ids[named->count++] = id;
}

static struct named_groups named_by(struct span council, const json_t *manifest)
{
    static const char *const fields[] = {"claims", "proposals", "log", "reports"};
    static const char *const tables[] = {"lists", "announce"};
    struct named_groups named = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_if_beside(&named, council, json_object_get(manifest, fields[i]));
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        json_t *table = json_object_get(manifest, tables[i]);
        for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at))
            add_if_beside(&named, council, json_object_iter_value(at));
    }
    return named;
}

static struct msgid subject_of(struct span named, const struct key *signer)
{
    struct msgid group = msgid_of(named);
    return relations_subject(&group, span_make(signer, KEY_SIZE));
}

void machinery_note(struct spool *spool, const struct entry *entry, const struct article *article)
{
    /* Most manifests are authors' chains, and need not be parsed again for this. */
    if (article->kind != KIND_MANIFEST ||
        !memmem(article->body.data, article->body.len, "\"council\":", strlen("\"council\":")))
        return;
    json_t *json = json_load_canonical(article->body);
    struct named_groups named = named_by(article->group, json);
    for (size_t i = 0; i < named.count; i++) {
        struct ranked row = {RANKED_MACHINERY, subject_of(named.ids[i], &entry->author),
                             .owner = entry->id};
        packed_add_number(&row.rank, entry->group, 4);
        ranked_put(spool, &row);
    }
    json_decref(json);
}

/* Whether the current manifest of the council that has this copy names the group. */
static bool still_names(struct spool *spool, const struct msgid *copy, struct span id)
{
    struct held held;
    struct group *council =
        articles_load(spool, copy, &held) ? groups_find(spool, held.article.group) : NULL;
    articles_release(&held);
    const struct manifest *manifest = groups_manifest(spool, council);
    if (!manifest || !manifest->council)
        return false;
    struct named_groups named = named_by(span_of(council->id.text), manifest->json);
    for (size_t i = 0; i < named.count; i++)
        if (span_equal(named.ids[i], id))
            return true;
    return false;
}

static bool is_named_by(struct spool *spool, struct span id, const struct key *signer)
{
    struct ranked row = {.kind = RANKED_MACHINERY, .subject = subject_of(id, signer)};
    for (int seen = 0; seen < MOST_COUNCILS && ranked_seek(spool, &row); seen++) {
        if (still_names(spool, &row.owner, id))
            return true;
        struct span rank = packed_span(&row.rank);
        uint64_t next_council = unpack_number(&rank, 4) + 1;
        row.rank.len = 0;
        packed_add_number(&row.rank, next_council, 4);
    }
    return false;
}

bool machinery_includes(struct spool *spool, struct group *group)
{
    const struct manifest *manifest = groups_manifest(spool, group);
    if (!manifest || !manifest->council)
        return false;
    struct span id = span_of(group->id.text);
    if (named_by(id, manifest->json).count)
        return true;
    for (size_t i = 0; i < manifest->council->count; i++)
        if (is_named_by(spool, id, &manifest->council->members[i].key))
            return true;
    return false;
}

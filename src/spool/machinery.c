/* RANKED_MACHINERY has a named group and a signer together as its subject, and the index of the
 * council's group as its rank. */
#include "spool/machinery.h"

#include "article/json.h"
#include "base/pack.h"
#include "spool/ranked.h"
#include "spool/relations.h"

/* This is asked for each article that is read, so only so many councils are looked at. */
enum { MOST_COUNCILS = 4 };

static const char *const fields[] = {"claims", "proposals", "log"};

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
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct span named = json_member_span(json, fields[i]);
        if (!group_id_valid(named) || span_equal(named, article->group))
            continue;
        struct ranked row = {RANKED_MACHINERY, subject_of(named, &entry->author),
                             .owner = entry->id};
        packed_add_number(&row.rank, entry->group, 4);
        ranked_put(spool, &row);
    }
    json_decref(json);
}

static bool names(const struct manifest *manifest, struct span id)
{
    if (!manifest || !manifest->council)
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (span_equal(json_member_span(manifest->json, fields[i]), id))
            return true;
    return false;
}

/* Whether the current manifest of the council that has this copy names the group. */
static bool still_names(struct spool *spool, const struct msgid *copy, struct span id)
{
    struct held held;
    struct group *council =
        articles_load(spool, copy, &held) ? groups_find(spool, held.article.group) : NULL;
    articles_release(&held);
    return names(groups_manifest(spool, council), id);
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
    if (!manifest)
        return false;
    struct span id = span_of(group->id.text);
    if (!manifest->council)
        return is_named_by(spool, id, &manifest->owner);
    for (size_t i = 0; i < manifest->council->count; i++)
        if (is_named_by(spool, id, &manifest->council->members[i].key))
            return true;
    return false;
}

#include "spool/machinery.h"

#include "article/json.h"
#include "spool/relations.h"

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
        struct msgid subject = subject_of(named.data ? named : SPAN(""), &entry->author);
        if (group_id_valid(named) && !span_equal(named, article->group))
            relations_add(spool, RELATION_MACHINERY, &subject, entry, article->group);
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

static bool is_named_by(struct spool *spool, struct span id, const struct key *signer)
{
    struct msgid subject = subject_of(id, signer);
    struct relations copies = relations_to(spool, RELATION_MACHINERY, &subject);
    bool named = false;
    for (size_t i = 0; i < copies.count && !named; i++)
        named =
            names(groups_manifest(spool, groups_find(spool, buf_span(&copies.items[i].value))), id);
    relations_free(&copies);
    return named;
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

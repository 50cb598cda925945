#include "spool/list_channel.h"

#include "article/json.h"
#include "spool/overview.h"
#include "spool/ranked.h"

static struct group_id id_or_empty(struct span text)
{
    struct group_id id = {""};
    if (text.len && group_id_valid(text))
        memcpy(id.text, text.data, text.len);
    return id;
}

const struct manifest *list_channel_manifest(struct spool *spool, const struct group_id *id)
{
    const struct manifest *manifest = groups_manifest(spool, groups_find(spool, span_of(id->text)));
    return manifest && manifest->type == GROUP_CHANNEL ? manifest : NULL;
}

const struct manifest *list_channel_pinned(struct spool *spool, const struct group_id *id)
{
    const struct manifest *manifest = list_channel_manifest(spool, id);
    if (!manifest || manifest->council) /* a council's Group ID is made from its first manifest */
        return manifest;
    /* Of the project's key we know more than the fingerprint. */
    struct key project;
    if (key_parse(SPAN(LIST_CHANNEL_PROJECT_KEY), &project) &&
        group_id_belongs_to(span_of(id->text), &project))
        return key_equal(&manifest->owner, &project) ? manifest : NULL;
    return group_id_belongs_to(span_of(id->text), &manifest->owner) ? manifest : NULL;
}

struct list_groups list_channel_follow(struct spool *spool, const char *pinned, const char *name)
{
    struct list_groups groups = {.pinned = id_or_empty(span_of(pinned))};
    const struct manifest *old = list_channel_pinned(spool, &groups.pinned);
    if (old)
        groups.council = id_or_empty(json_member_span(old->json, "moved_to"));
    const struct manifest *council = list_channel_manifest(spool, &groups.council);
    if (council)
        groups.successor =
            id_or_empty(json_member_span(json_object_get(council->json, "lists"), name));
    return groups;
}

/* Who speaks for a list channel: its owner and posters, but no moderator or commenter.  For a
 * council only its members do, since its founder may be among the posters (UN-RFC 0020 section 4).
 */
static bool may_publish(const struct manifest *manifest, const struct key *author)
{
    if (manifest->council)
        return council_member(manifest->council, author) != NULL;
    return manifest_owned_by(manifest, author) || manifest_lists(&manifest->posters, author);
}

struct list_search {
    struct spool *spool;
    const struct manifest *manifest;
    list_channel_reader *read;
    void *context;
    bool found;
    int64_t date; /* of the list that was found, or the least that will do */
};

/* Rows come newest first, so of two lists with one date the later arrival wins. */
static bool consider(void *context, const struct overview *row)
{
    struct list_search *search = context;
    if (row->kind != KIND_POST || row->date < search->date + search->found ||
        !may_publish(search->manifest, &row->author))
        return true;
    struct held held;
    if (articles_load(search->spool, &row->id, &held) &&
        search->read(search->context, held.article.body)) {
        search->found = true;
        search->date = row->date;
    }
    articles_release(&held);
    return true;
}

bool list_channel_read(struct spool *spool, const struct group_id *id,
                       const struct manifest *manifest, int64_t *date, list_channel_reader *read,
                       void *context)
{
    if (!manifest)
        return false;
    struct list_search search = {spool, manifest, read, context, .date = *date};
    const struct group *group = groups_find(spool, span_of(id->text));
    overview_walk_back(spool, group, group->high, consider, &search);
    *date = search.date;
    return search.found;
}

bool list_channel_may_be_named(struct spool *spool, struct span group)
{
    return ranked_first(spool, &(struct ranked){RANKED_LIST_CHANNEL, .subject = msgid_of(group)});
}

void list_channel_note(struct spool *spool, const struct entry *entry,
                       const struct article *article)
{
    struct span body = span_trim(article->body);
    if (article->kind != KIND_POST || !span_starts(body, "{") ||
        !memmem(body.data, body.len, "\"maintainer\"", strlen("\"maintainer\"")))
        return;
    json_t *list = json_loadb(body.data, body.len, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    const json_t *entries =
        json_object_get(list, json_object_get(list, "hierarchies") ? "hierarchies" : "sub");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct span named = json_member_span(json_array_get(entries, i), "list");
        if (named.len && group_id_valid(named))
            ranked_put(spool,
                       &(struct ranked){RANKED_LIST_CHANNEL, msgid_of(named), .owner = entry->id});
    }
    json_decref(list);
}

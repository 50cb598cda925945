#include "peer/signed_list.h"

#include "article/json.h"
#include "config/config.h"
#include "nntp/wildmat.h"
#include "spool/articles.h"
#include "spool/overview.h"

#include <string.h>

#define PROJECT_KEY "ed25519:det5dxevwbk36eds2indrzlazyri3fq3bgdzw6kx4ems3o267sya"

static struct group_id id_or_empty(struct span text)
{
    struct group_id id = {""};
    if (text.len && group_id_valid(text))
        memcpy(id.text, text.data, text.len);
    return id;
}

static const struct manifest *channel_manifest(struct spool *spool, const struct group_id *id)
{
    const struct manifest *manifest =
        *id->text ? groups_manifest(spool, groups_find(spool, span_of(id->text))) : NULL;
    return manifest && manifest->type == GROUP_CHANNEL ? manifest : NULL;
}

/* The manifest of the pinned channel, if the pinned key still owns it.  Of the project's key we
 * know more than the fingerprint. */
static const struct manifest *pinned_manifest(struct spool *spool, const struct group_id *id)
{
    const struct manifest *manifest = channel_manifest(spool, id);
    if (!manifest || manifest->council) /* whose ID pins its genesis */
        return manifest;
    if (!group_id_belongs_to(span_of(id->text), &manifest->owner))
        return NULL;
    bool projects = strcmp(id->text, CONFIG_DEFAULT_NODE_LIST_GROUP) == 0;
    return !projects || strcmp(key_format(&manifest->owner).text, PROJECT_KEY) == 0 ? manifest
                                                                                    : NULL;
}

struct list_groups signed_list_groups(struct spool *spool, const char *pinned)
{
    struct list_groups groups = {.pinned = id_or_empty(span_of(pinned))};
    const struct manifest *old = pinned_manifest(spool, &groups.pinned);
    if (old)
        groups.council = id_or_empty(json_member_span(old->json, "moved_to"));
    const struct manifest *council = channel_manifest(spool, &groups.council);
    if (council)
        groups.successor =
            id_or_empty(json_member_span(json_object_get(council->json, "lists"), "nodes"));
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
    struct node_list list;
    int64_t date; /* of that list, or the least that will do */
};

/* Rows come newest first, so of two lists with one date the later arrival wins. */
static bool consider(void *context, const struct overview *row)
{
    struct list_search *search = context;
    if (row->kind != KIND_POST || row->date < search->date + (search->list.count > 0) ||
        !may_publish(search->manifest, &row->author))
        return true;
    struct held held;
    struct node_list list = {0};
    struct error unreported;
    if (articles_load(search->spool, &row->id, &held) &&
        node_list_parse(&list, held.article.body, &unreported)) {
        node_list_free(&search->list);
        search->list = list;
        search->date = row->date;
    }
    articles_release(&held);
    return true;
}

static void search_group(struct spool *spool, const struct group_id *id,
                         const struct manifest *manifest, struct signed_list *best)
{
    bool same_group = strcmp(id->text, best->group.text) == 0;
    if (!manifest || (same_group && manifest->serial < best->serial))
        return;
    struct list_search search = {spool, manifest, .date = same_group ? best->date : INT64_MIN};
    const struct group *group = groups_find(spool, span_of(id->text));
    overview_walk_back(spool, group, group->high, consider, &search);
    if (search.list.count) {
        node_list_free(&best->list);
        *best = (struct signed_list){search.list, *id, search.date, manifest->serial};
    } else if (same_group) {
        best->serial = manifest->serial;
    }
}

void signed_list_update(struct spool *spool, const struct list_groups *groups,
                        struct signed_list *best)
{
    search_group(spool, &groups->successor, channel_manifest(spool, &groups->successor), best);
    if (!best->list.count || strcmp(best->group.text, groups->pinned.text) == 0)
        search_group(spool, &groups->pinned, pinned_manifest(spool, &groups->pinned), best);
}

char *signed_list_widen(const struct list_groups *groups, const char *wildmat)
{
    const char *ids[] = {groups->pinned.text, groups->council.text, groups->successor.text};
    struct buf wide = {0};
    buf_add_text(&wide, wildmat);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        if (*ids[i] && !wildmat_match(buf_span(&wide), span_of(ids[i])))
            buf_printf(&wide, ",%s", ids[i]);
    return wide.data;
}

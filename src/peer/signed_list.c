#include "peer/signed_list.h"

#include "nntp/wildmat.h"

struct list_groups signed_list_groups(struct spool *spool, const char *pinned)
{
    return list_channel_follow(spool, pinned, "nodes");
}

static bool take_list(void *newest, struct span body)
{
    struct node_list list = {0};
    struct error unreported;
    if (!node_list_parse(&list, body, &unreported))
        return false;
    node_list_free(newest);
    *(struct node_list *)newest = list;
    return true;
}

static void search_group(struct spool *spool, const struct group_id *id,
                         const struct manifest *manifest, struct signed_list *best)
{
    bool same_group = strcmp(id->text, best->group.text) == 0;
    if (!manifest || (same_group && manifest->serial < best->serial))
        return;
    struct node_list list = {0};
    int64_t date = same_group ? best->date : INT64_MIN;
    if (list_channel_read(spool, id, manifest, &date, take_list, &list)) {
        node_list_free(&best->list);
        *best = (struct signed_list){list, *id, date, manifest->serial};
    } else if (same_group) {
        best->serial = manifest->serial;
    }
}

void signed_list_update(struct spool *spool, const struct list_groups *groups,
                        struct signed_list *best)
{
    search_group(spool, &groups->successor, list_channel_manifest(spool, &groups->successor), best);
    if (!best->list.count || strcmp(best->group.text, groups->pinned.text) == 0)
        search_group(spool, &groups->pinned, list_channel_pinned(spool, &groups->pinned), best);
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

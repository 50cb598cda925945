#include "timeline/timeline.h"

#include "base/pack.h"
#include "rules/edits.h"

/* A stranger chooses how many References a post has. */
enum { MOST_ANCESTORS = 64 };

void timeline_put(struct spool *spool, const struct timeline_item *item)
{
    struct buf detail = {0};
    pack_text(&detail, item->group);
    pack_number(&detail, item->row.number, 4);
    pack_number(&detail, item->by_share, 1);
    overview_pack(&detail, &item->row);
    lists_put(spool, LIST_TIMELINE, &item->row.id, item->listed.arrived, buf_span(&detail));
    buf_free(&detail);
}

struct timeline_item timeline_item_of(const struct list_item *listed, struct span detail)
{
    struct timeline_item item = {.listed = *listed, .group = unpack_text(&detail)};
    uint32_t number = (uint32_t)unpack_number(&detail, 4);
    item.by_share = unpack_number(&detail, 1);
    item.row = overview_unpack(detail, number);
    return item;
}

bool timeline_is_feed(struct span group, const struct manifest *manifest)
{
    return group_id_named(group, "feed") || (manifest && span_is(manifest->view, "feed"));
}

bool timeline_has_group(struct spool *spool, struct span group)
{
    struct list_source source;
    return lists_find_source(spool, LIST_TIMELINE, group, &source) && source.whole;
}

bool timeline_may_have_from(struct spool *spool, struct span group)
{
    return lists_find_source(spool, LIST_TIMELINE, group, &(struct list_source){0});
}

void timeline_note_share(struct spool *spool, const struct held *share)
{
    struct msgid target = msgid_of(share->article.share_of);
    relations_add(spool, RELATION_SHARED, &target, &share->entry, share->article.group);
}

static void add_shares(struct relations *all, struct spool *spool, const struct msgid *version)
{
    struct relations found = relations_to(spool, RELATION_SHARED, version);
    for (size_t i = 0; i < found.count; i++) {
        if (!timeline_has_group(spool, buf_span(&found.items[i].value)))
            continue;
        all->items = mem_grow(all->items, all->count, sizeof *all->items);
        all->items[all->count++] = found.items[i];
        found.items[i].value = (struct buf){0};
    }
    relations_free(&found);
}

struct relations timeline_shares_of(struct spool *spool, const struct group *group,
                                    const struct msgid *post, bool is_edited)
{
    struct relations all = {0};
    struct msgid_list earlier = {0};
    add_shares(&all, spool, post);
    if (is_edited)
        edits_add_earlier(spool, &(struct entry){.id = *post, .group = group->index}, &earlier);
    for (size_t i = 0; i < earlier.count; i++)
        add_shares(&all, spool, &earlier.items[i]);
    free(earlier.items);
    return all;
}

bool timeline_is_shared(struct spool *spool, const struct group *group, const struct overview *row,
                        timeline_share_test *counts, const void *context)
{
    struct span rest = row->references, word;
    struct msgid post = row->id;
    bool shared = false;
    for (int i = 0; !shared && i <= MOST_ANCESTORS; i++) {
        struct relations shares = {0};
        struct entry newest;
        if (lineage_resolve(spool, group->index, &post, &newest) == STANDING_HELD &&
            newest.group == group->index)
            shares = timeline_shares_of(spool, group, &newest.id, true);
        for (size_t j = 0; !shared && j < shares.count; j++)
            shared = !counts || counts(context, &shares.items[j]);
        relations_free(&shares);
        if (!span_next_word(&rest, &word))
            break;
        post = msgid_of(word);
    }
    return shared;
}

#include "timeline/gather.h"

#include "base/clock.h"
#include "base/map.h"
#include "rules/policy.h"
#include "spool/lineage.h"
#include "timeline/feeds_of.h"
#include "timeline/timeline.h"

/* One transaction, which readers wait for. */
enum { SESSION_ITEMS = 2000, ITEM_OCTETS = 768 };

/* A source as the spool has it, and as it will be once its findings are listed. */
struct progress {
    struct list_source before, after;
};

struct finding {
    int64_t date;
    uint32_t source; /* its place among the sources */
    uint32_t number;
};

struct gathering {
    const struct config *config;
    struct policy policy;
    struct spool *spool;
    bool is_stale; /* the list may have posts of a group that is no longer followed */

    /* For one round */
    struct progress *sources;
    size_t source_count;
    struct finding *findings;
    size_t finding_count;
    const struct group *group; /* that is being read */
    bool has_shares;           /* so another round may find their targets */
};

/* As in the official client, a feed that is subscribed to counts as followed. */
static bool is_followed(const struct gathering *g, struct span id)
{
    const struct choices *choices = &g->policy.choices;
    if (choices_has_group(choices, CHOICE_UNSUBSCRIBED, id) ||
        choices_has_group(choices, CHOICE_UNFOLLOWED_GROUPS, id))
        return false;
    if (choices_has_group(choices, CHOICE_FOLLOWED_GROUPS, id) ||
        (g->policy.has_user && group_id_named(id, "feed") &&
         group_id_belongs_to(id, &g->policy.user)))
        return true;
    if (!choices_has_group(choices, CHOICE_SUBSCRIBED, id))
        return false;
    groups_trim(g->spool);
    return timeline_is_feed(id, NULL) ||
           timeline_is_feed(id, groups_manifest(g->spool, groups_find(g->spool, id)));
}

static bool find_row(void *context, const struct overview *row)
{
    struct gathering *g = context;
    size_t source = g->source_count - 1;
    bool belongs = g->sources[source].after.whole
                       ? article_kind_is_readable(row->kind)
                       : article_kind_is_text(row->kind) &&
                             timeline_is_shared(g->spool, g->group, row, NULL, NULL);
    if (!belongs)
        return true;
    g->findings = mem_grow(g->findings, g->finding_count, sizeof *g->findings);
    g->findings[g->finding_count++] = (struct finding){row->date, (uint32_t)source, row->number};
    return true;
}

/* Finds what is new in a group.  The source is noted only if it will change. */
static void read_source(struct gathering *g, const struct list_source *before, bool whole)
{
    g->group = groups_find(g->spool, span_of(before->group.text));
    struct list_source after = {
        .group = before->group, .read_to = g->group ? g->group->high : 0, .whole = whole};
    uint32_t done = whole && !before->whole ? 0 : before->read_to;
    if (whole == before->whole && after.read_to == done)
        return;
    g->is_stale |= before->whole && !whole;
    g->sources = mem_grow(g->sources, g->source_count, sizeof *g->sources);
    g->sources[g->source_count++] = (struct progress){*before, after};
    if (g->group)
        overview_walk(g->spool, g->group, done + 1, find_row, g);
}

static void read_if_new(struct gathering *g, struct map *seen, const char *group)
{
    struct list_source source = {0};
    struct span id = span_of(group);
    if (!group_id_valid(id) || !map_add(seen, id) || !is_followed(g, id))
        return;
    SPAN_COPY(source.group.text, id);
    read_source(g, &source, true);
}

static bool find_all(struct gathering *g, struct error *error)
{
    static const enum choice_list lists[] = {CHOICE_FOLLOWED_GROUPS, CHOICE_SUBSCRIBED};
    if (!(g->spool = spool_open_to_read(g->config->state_dir, error)))
        return false;
    struct map seen = {0};
    g->is_stale = lists_size(g->spool, LIST_TIMELINE).is_stale;
    for (struct list_source each = {0}; lists_next_source(g->spool, LIST_TIMELINE, &each);) {
        map_add(&seen, span_of(each.group.text));
        read_source(g, &each, is_followed(g, span_of(each.group.text)));
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct choices_entry each = {0}; choices_next(&g->policy.choices, lists[i], &each);)
            read_if_new(g, &seen, each.key);
    struct group_id own = group_id_make("feed", &g->policy.user);
    if (g->policy.has_user && groups_find(g->spool, span_of(own.text)))
        read_if_new(g, &seen, own.text);
    map_free(&seen, NULL);
    return spool_close(g->spool, error);
}

/* A shared post is numbered in a later round, and so stands where its share would. */
static int by_date(const void *a, const void *b)
{
    const struct finding *first = a, *second = b;
    if (first->date != second->date)
        return first->date < second->date ? -1 : 1;
    if (first->source != second->source)
        return first->source < second->source ? -1 : 1;
    return (first->number > second->number) - (first->number < second->number);
}

/* Has the next round read the shared post's group from that post on.  Says whether it is held. */
static bool look_out_for_target(struct gathering *g, const struct article *share)
{
    struct span id = share->share_group;
    const struct group *group = groups_find(g->spool, id);
    struct msgid named = msgid_of(share->share_of);
    struct entry target;
    bool held = group &&
                lineage_resolve(g->spool, group->index, &named, &target) == STANDING_HELD &&
                target.group == group->index && target.number;
    struct list_source source;
    if (!lists_find_source(g->spool, LIST_TIMELINE, id, &source)) {
        source = (struct list_source){.read_to = group ? group->high : 0};
        memcpy(source.group.text, id.data, id.len);
    }
    if (held && !source.whole && source.read_to >= target.number)
        source.read_to = target.number - 1;
    lists_put_source(g->spool, LIST_TIMELINE, &source);
    return held;
}

/* A plain share is not listed itself: it brings its target in. */
static void take_share(struct gathering *g, const struct held *share, int64_t now)
{
    if (!group_id_valid(share->article.share_group))
        return;
    timeline_note_share(g->spool, share);
    g->has_shares = true;
    if (!look_out_for_target(g, &share->article))
        lists_add(g->spool, LIST_OPEN_SHARES, &share->entry.id, now);
}

static void take(struct gathering *g, const struct finding *finding, int64_t now)
{
    const struct list_source *source = &g->sources[finding->source].after;
    struct timeline_item item = {
        .listed.arrived = now, .group = span_of(source->group.text), .by_share = !source->whole};
    const struct group *group = groups_find(g->spool, item.group);
    struct buf record = {0};
    struct held held = {0};
    /* Shares and pages are among the rows that need their bodies. */
    if (group && overview_find(g->spool, group, finding->number, &item.row, &record) &&
        (!item.row.needs_body || overview_load(g->spool, &item.row, &held))) {
        if (item.row.kind == KIND_SHARE)
            take_share(g, &held, now);
        else if (!held.article.page.data &&
                 (source->whole || !lists_number(g->spool, LIST_TIMELINE, &item.row.id)))
            timeline_put(g->spool, &item);
    }
    articles_release(&held);
    buf_free(&record);
}

static bool open_to_write(struct gathering *g, size_t items, struct error *error)
{
    size_t octets = (items < SESSION_ITEMS ? items : SESSION_ITEMS) * ITEM_OCTETS;
    return (g->spool = spool_open_to_write(g->config->state_dir, octets, error)) != NULL;
}

static bool take_all(struct gathering *g, struct error *error)
{
    if (g->finding_count)
        qsort(g->findings, g->finding_count, sizeof *g->findings, by_date);
    for (size_t next = 0; next < g->finding_count;) {
        if (!open_to_write(g, g->finding_count - next, error))
            return false;
        int64_t now = clock_now();
        for (size_t i = 0; i < SESSION_ITEMS && next < g->finding_count; i++)
            take(g, &g->findings[next++], now);
        if (!spool_close(g->spool, error))
            return false;
    }
    return true;
}

/* A share, taken by this round or by another program, may have its target among the rows that were
 * passed over.  Those are then read again. */
static bool save_progress(struct gathering *g, struct error *error)
{
    if (!open_to_write(g, g->source_count, error))
        return false;
    for (size_t i = 0; i < g->source_count; i++) {
        struct list_source stored, after = g->sources[i].after;
        bool is_stored =
            lists_find_source(g->spool, LIST_TIMELINE, span_of(after.group.text), &stored);
        if (is_stored && after.whole)
            after.asked_at = stored.asked_at;
        else if (is_stored && (g->has_shares || stored.read_to < g->sources[i].before.read_to))
            after.read_to = stored.whole ? 0 : stored.read_to;
        lists_put_source(g->spool, LIST_TIMELINE, &after);
    }
    if (g->is_stale)
        lists_set_stale(g->spool, LIST_TIMELINE, true);
    return spool_close(g->spool, error);
}

static void drop_unless_followed(struct spool *spool, struct timeline_item item)
{
    if (timeline_has_group(spool, item.group))
        return;
    const struct group *group = groups_find(spool, item.group);
    if (!group || !timeline_is_shared(spool, group, &item.row, NULL, NULL)) {
        lists_drop(spool, LIST_TIMELINE, &item.row.id);
    } else if (!item.by_share) {
        item.by_share = true;
        timeline_put(spool, &item);
    }
}

static bool drop_unfollowed(struct gathering *g, struct error *error)
{
    struct list_item listed = {0};
    struct buf detail = {0};
    bool sound = true;
    for (bool more = true; more && sound && (sound = open_to_write(g, SESSION_ITEMS, error));) {
        for (size_t i = 0; more && i < SESSION_ITEMS; i++) {
            more = lists_seek_detail(g->spool, LIST_TIMELINE, listed.number + 1, false, &listed,
                                     &detail);
            if (more)
                drop_unless_followed(g->spool, timeline_item_of(&listed, buf_span(&detail)));
        }
        if (!more)
            lists_set_stale(g->spool, LIST_TIMELINE, false);
        sound = spool_close(g->spool, error);
    }
    buf_free(&detail);
    return sound;
}

static bool run_round(struct gathering *g, struct error *error)
{
    g->has_shares = false;
    bool sound =
        find_all(g, error) && (!g->source_count || (take_all(g, error) && save_progress(g, error)));
    free(g->sources);
    free(g->findings);
    g->sources = NULL;
    g->findings = NULL;
    g->source_count = g->finding_count = 0;
    return sound;
}

bool gather_timeline(const struct config *config, struct error *error)
{
    struct gathering g = {.config = config, .policy = policy_of(config)};
    bool sound = policy_load_choices(&g.policy, config->state_dir, error) &&
                 feeds_of_refresh(config->state_dir, &g.policy.choices, error) &&
                 policy_load_user(&g.policy, config->state_dir, error) && run_round(&g, error) &&
                 (!g.has_shares || run_round(&g, error)) &&
                 (!g.is_stale || drop_unfollowed(&g, error));
    policy_free(&g.policy);
    return sound;
}

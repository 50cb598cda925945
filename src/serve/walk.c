/* catalog_walk: the articles that a query asks for, each through its view. */
#include "serve/catalog.h"

#include "render/render.h"
#include "serve/inquiry.h"
#include "spool/old_numbers.h"

struct walk {
    const struct query *query;
    struct renderer renderer;
    uint32_t next; /* the number to go on from */
    bool found;
    struct item whole; /* with DEPTH_BODY: the one article, visited once the session has ended */

    /* In one session */
    struct inquiry *inquiry;
    struct group *group;
    bool paused;
};

static void visit(struct walk *walk, struct view *view, uint32_t number, int64_t arrived)
{
    const struct query *query = walk->query;
    struct item item = {number, view->row.id, arrived, NULL};
    if (query->depth != DEPTH_NUMBER) {
        render_view(&walk->renderer, view, query->depth == DEPTH_BODY);
        item.rendering = &walk->renderer.rendering;
    }
    if (query->depth == DEPTH_BODY)
        walk->whole = item;
    else
        query->visit(walk->inquiry->client, &item, query->context);
    walk->found = true;
    groups_trim(view->spool);
}

static bool is_in_range(const struct walk *walk, uint32_t number)
{
    return number >= walk->query->range.from && number <= walk->query->range.to;
}

/* Notes that number has been dealt with, and says whether to go on in this session. */
static bool advance(struct walk *walk, uint32_t number)
{
    if (walk->found && walk->query->first_only)
        return false;
    walk->next = walk->query->backwards ? number - 1 : number + 1;
    walk->paused = inquiry_should_pause(walk->inquiry);
    return !walk->paused;
}

static bool visit_row(void *context, const struct overview *row)
{
    struct walk *walk = context;
    struct view view;
    if (!is_in_range(walk, row->number))
        return false;
    if (view_of_row(&view, &walk->inquiry->viewer, walk->inquiry->spool, walk->group, row))
        visit(walk, &view, row->number, row->arrived);
    view_release(&view);
    return advance(walk, row->number);
}

static void visit_by_old_number(struct walk *walk)
{
    struct inquiry *inquiry = walk->inquiry;
    uint32_t number = walk->query->range.from;
    struct msgid id;
    struct view view = {0};
    if (old_numbers_find(inquiry->spool, walk->group, number, &id) &&
        view_find(&view, &inquiry->viewer, inquiry->spool, walk->group, &id, VIEW_SHOWN))
        visit(walk, &view, number, 0);
    view_release(&view);
}

static void walk_group(struct walk *walk)
{
    struct spool *spool = walk->inquiry->spool;
    walk->group = groups_find(spool, span_of(walk->query->group));
    if (!walk->group || walk->group->removed)
        return;
    if (walk->query->backwards)
        overview_walk_back(spool, walk->group, walk->next, visit_row, walk);
    else
        overview_walk(spool, walk->group, walk->next, visit_row, walk);
    if (!walk->found && walk->query->takes_old_number)
        visit_by_old_number(walk);
}

static void walk_local(struct walk *walk, const struct local_group *local)
{
    struct local_reader *reader = &walk->inquiry->local;
    struct local_ref ref;
    do {
        if (!local->seek(reader, walk->next, walk->query->backwards, &ref) ||
            !is_in_range(walk, ref.number))
            return;
        struct view view = {0};
        if (local->view(reader, &ref, &view))
            visit(walk, &view, ref.number, ref.arrived);
        view_release(&view);
    } while (advance(walk, ref.number));
}

static void visit_by_id(struct walk *walk)
{
    struct view view;
    if (local_find_view(&walk->inquiry->local, &walk->query->id, VIEW_SHOWN, &view))
        visit(walk, &view, 0, 0);
    view_release(&view);
}

static bool walk_some(struct inquiry *inquiry, void *context)
{
    struct walk *walk = context;
    const struct local_group *local = local_named(span_of(walk->query->group));
    walk->inquiry = inquiry;
    walk->paused = false;
    if (local)
        walk_local(walk, local);
    else if (walk->query->group)
        walk_group(walk);
    else
        visit_by_id(walk);
    return walk->paused;
}

enum catalog_status catalog_walk(struct client *client, const struct query *query)
{
    struct walk walk = {.query = query,
                        .renderer.style = &client->service->style,
                        .next = query->backwards ? query->range.to : query->range.from};
    bool sound = inquiry_run(client, walk_some, &walk);
    if (sound && walk.whole.rendering)
        query->visit(client, &walk.whole, query->context);
    render_free(&walk.renderer);
    return !sound ? CATALOG_FAILED : walk.found ? CATALOG_FOUND : CATALOG_NONE;
}

struct walk_of_groups {
    const struct group_summaries *groups;
    size_t done;
    struct query query;
    struct walk walk;
};

static bool walk_some_groups(struct inquiry *inquiry, void *context)
{
    struct walk_of_groups *all = context;
    while (all->done < all->groups->count) {
        all->query.group = all->groups->items[all->done].id.text;
        if (walk_some(inquiry, &all->walk))
            return true;
        all->done++;
        all->walk.next = 0;
        if (inquiry_should_pause(inquiry))
            return true;
    }
    return false;
}

bool catalog_walk_all(struct client *client, const struct group_summaries *groups,
                      const struct query *query)
{
    struct walk_of_groups all = {groups, .query = *query};
    all.query.range = (struct range){0, UINT32_MAX};
    all.walk = (struct walk){.query = &all.query, .renderer.style = &client->service->style};
    bool sound = inquiry_run(client, walk_some_groups, &all);
    render_free(&all.walk.renderer);
    return sound;
}

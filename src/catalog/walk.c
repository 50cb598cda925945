/* catalog_walk: the articles that a query asks for, each through its view. */
#include "catalog/catalog.h"

#include "catalog/inquiry.h"
#include "spool/old_numbers.h"

struct walk {
    const struct query *query;
    size_t done;          /* of the query's groups or IDs */
    const char *group_id; /* that is being walked */
    uint32_t next;        /* the number to go on from */
    struct renderer renderer;
    bool found;

    /* In one session */
    struct inquiry *inquiry;
    struct group *group;
    bool paused;
    struct item with_files; /* to be visited after the session, if it has a rendering */
};

static void visit(struct walk *walk, struct view *view, uint32_t number, int64_t arrived)
{
    const struct query *query = walk->query;
    struct item item = {number, view->row.id, view->row.date, arrived, walk->done, .view = view};
    if (query->depth != DEPTH_NUMBER) {
        render_view(&walk->renderer, view, query->depth == DEPTH_BODY);
        item.rendering = &walk->renderer.rendering;
    }
    if (query->depth == DEPTH_BODY)
        item.earlier = article_versions(&view->held.article);
    if (query->depth == DEPTH_BODY && item.rendering->file_count) {
        item.view = NULL;
        walk->with_files = item;
    }
    walk->paused = !item.view || query->visit(query->context, &item);
    walk->found = true;
    groups_trim(view->spool);
}

static bool is_in_range(const struct walk *walk, uint32_t number)
{
    return number >= walk->query->range.from && number <= walk->query->range.to;
}

static bool may_go_on(struct walk *walk)
{
    walk->paused = walk->paused || inquiry_should_pause(walk->inquiry);
    return !walk->paused && !(walk->found && walk->query->first_only);
}

/* Notes that number has been dealt with, and says whether to go on in this session. */
static bool advance(struct walk *walk, uint32_t number)
{
    walk->next = walk->query->backwards ? number - 1 : number + 1;
    return may_go_on(walk);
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
    walk->group = groups_find(spool, span_of(walk->group_id));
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

static void walk_named(struct walk *walk, const char *group_id)
{
    const struct local_group *local = local_named(span_of(group_id));
    walk->group_id = group_id;
    if (local)
        walk_local(walk, local);
    else
        walk_group(walk);
}

static void walk_ids(struct walk *walk)
{
    const struct msgid_list *ids = &walk->query->ids;
    while (walk->done < ids->count) {
        struct view view;
        if (local_find_view(&walk->inquiry->local, &ids->items[walk->done], VIEW_SHOWN, &view))
            visit(walk, &view, 0, 0);
        view_release(&view);
        walk->done++;
        if (!may_go_on(walk))
            break;
    }
    walk->paused = walk->done < ids->count;
}

static void walk_groups(struct walk *walk)
{
    while (walk->done < walk->query->groups->count) {
        walk_named(walk, walk->query->groups->items[walk->done].id.text);
        if (walk->paused)
            return;
        walk->done++;
        walk->next = walk->query->range.from;
        if (!may_go_on(walk))
            return;
    }
}

static bool walk_some(struct inquiry *inquiry, void *context)
{
    struct walk *walk = context;
    walk->inquiry = inquiry;
    walk->paused = false;
    walk->with_files.rendering = NULL;
    if (walk->query->groups)
        walk_groups(walk);
    else if (walk->query->group)
        walk_named(walk, walk->query->group);
    else
        walk_ids(walk);
    return walk->paused && !(walk->found && walk->query->first_only);
}

static bool after_session(void *context, bool more, struct error *error)
{
    struct walk *walk = context;
    const struct query *query = walk->query;
    if (walk->with_files.rendering)
        query->visit(query->context, &walk->with_files);
    return !more || !query->pass_on || query->pass_on(query->context, error);
}

enum catalog_status catalog_walk(struct catalog *catalog, const struct query *query,
                                 struct error *error)
{
    struct walk walk = {query, .renderer.style = catalog->style,
                        .next = query->backwards ? query->range.to : query->range.from};
    bool sound =
        inquiry_run(catalog, (struct inquiry_work){walk_some, after_session, &walk}, error);
    render_free(&walk.renderer);
    return !sound ? CATALOG_FAILED : walk.found ? CATALOG_FOUND : CATALOG_NONE;
}

struct one_article {
    const struct msgid *id;
    struct renderer *renderer;
    bool found;
};

static bool render_held(struct inquiry *inquiry, void *context)
{
    struct one_article *one = context;
    struct view view;
    one->found = local_find_view(&inquiry->local, one->id, VIEW_HELD, &view);
    if (!one->found) {
        view_release(&view);
        one->found = view_of_mail(&view, &inquiry->viewer, inquiry->spool, one->id, 0);
    }
    if (one->found)
        render_view(one->renderer, &view, true);
    view_release(&view);
    return false;
}

enum catalog_status catalog_render(struct catalog *catalog, const struct msgid *id,
                                   struct renderer *renderer, struct error *error)
{
    struct one_article one = {id, renderer, false};
    renderer->style = catalog->style;
    if (!inquiry_run(catalog, (struct inquiry_work){render_held, .context = &one}, error))
        return CATALOG_FAILED;
    return one.found ? CATALOG_FOUND : CATALOG_NONE;
}

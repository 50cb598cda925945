#include "render/hidden_count.h"

#include "render/hiding.h"

struct hidden_count hidden_count_start(const struct viewer *viewer, struct spool *spool,
                                       struct group *group)
{
    const struct filters *filters = filters_of(viewer, spool, group);
    struct hidden_count count = {mem_alloc(filters->count, sizeof *count.items),
                                 .count = filters->count};
    for (size_t i = 0; i < filters->count; i++) {
        count.items[i].filter = filters->items[i];
        count.any_active |= filter_is_active(&filters->items[i]);
    }
    return count;
}

struct counting {
    struct hidden_count *count;
    const struct viewer *viewer;
    struct spool *spool;
    struct group *group;
    bool is_ignored, is_tagged; /* the post at hand */
};

/* NULL if the filters have changed since they were listed. */
static struct hidden_by *item_for(const struct hidden_count *count, const struct filter *filter)
{
    for (struct hidden_by *by = count->items; by < count->items + count->count; by++)
        if (by->filter.kind == filter->kind && by->filter.origin == filter->origin &&
            span_equal(by->filter.hierarchy, filter->hierarchy) &&
            strcmp(by->filter.issuer.text, filter->issuer.text) == 0)
            return by;
    return NULL;
}

static void count_hidden(void *context, const struct view *view, const struct hiding_cause *cause)
{
    (void)view;
    struct counting *counting = context;
    struct hidden_by *by = cause->filter ? item_for(counting->count, cause->filter) : NULL;
    if (by)
        by->hidden++;
    counting->is_tagged |= !cause->filter && cause->warnings;
    counting->is_ignored |= !cause->filter && !cause->warnings;
}

static void count_covered(void *count, const struct view *view, const struct hiding_cause *cause)
{
    (void)view;
    struct hidden_by *by = cause->filter ? item_for(count, cause->filter) : NULL;
    if (by)
        by->covered++;
}

static bool count_row(void *context, const struct overview *row)
{
    struct counting *counting = context;
    struct view view;
    counting->is_ignored = counting->is_tagged = false;
    if (view_of_row(&view, counting->viewer, counting->spool, counting->group, row))
        hiding_covers(&view, count_covered, counting->count);
    else
        hiding_hides(&view, count_hidden, counting);
    view_release(&view);
    counting->count->ignored += counting->is_ignored;
    counting->count->tagged += counting->is_tagged;
    return true;
}

void hidden_count_run(struct hidden_count *count, const struct viewer *viewer, struct spool *spool,
                      struct group *group)
{
    overview_walk(spool, group, 0, count_row,
                  &(struct counting){count, viewer, spool, .group = group});
}

#include "catalog/activity.h"

#include "base/clock.h"
#include "base/map.h"

struct activity_count {
    const struct viewer *viewer;
    struct spool *spool;
    struct group *group;
    int64_t since;
    struct map authors;
    struct activity activity;
};

/* A closed group's posts cannot be opened here, but their dates and authors are public. */
static bool counts(const struct activity_count *count, const struct overview *row)
{
    struct view view;
    bool shown = view_of_row(&view, count->viewer, count->spool, count->group, row);
    view_release(&view);
    return shown || row->kind == KIND_ENCRYPTED;
}

static bool count_row(void *context, const struct overview *row)
{
    struct activity_count *count = context;
    struct activity *activity = &count->activity;
    bool is_latest = !activity->has_posts || row->date > activity->last_post;
    if (row->kind == KIND_MANIFEST || (row->date < count->since && !is_latest) ||
        !counts(count, row))
        return true;
    activity->has_posts = true;
    if (is_latest)
        activity->last_post = row->date;
    if (row->date >= count->since) {
        activity->posts++;
        activity->authors += map_add(&count->authors, span_make(&row->author, KEY_SIZE));
    }
    return true;
}

struct activity activity_of(const struct viewer *viewer, struct spool *spool, struct group *group,
                            int64_t now)
{
    struct activity_count count = {viewer, spool, group, .since = now - ACTIVITY_DAYS * DAY};
    overview_walk_back(spool, group, group->high, count_row, &count);
    map_free(&count.authors, NULL);
    return count.activity;
}

int activity_compare(const struct activity *a, const struct activity *b)
{
    if (a->authors != b->authors)
        return a->authors > b->authors ? -1 : 1;
    if (a->posts != b->posts)
        return a->posts > b->posts ? -1 : 1;
    if (a->has_posts != b->has_posts)
        return a->has_posts ? -1 : 1;
    return (a->last_post < b->last_post) - (a->last_post > b->last_post);
}

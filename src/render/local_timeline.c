/* local.timeline, whose list timeline/gather.h keeps.  Its articles name their own group in
 * Newsgroups, so that a follow-up goes there. */
#include "render/local.h"

#include "timeline/timeline.h"

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    struct list_item item;
    if (!lists_seek_detail(reader->spool, LIST_TIMELINE, from, backwards, &item, &reader->detail))
        return false;
    *ref = (struct local_ref){item.number, item.id, item.arrived};
    return true;
}

static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    *extent = local_measure_list(reader->spool, LIST_TIMELINE);
    return true;
}

static bool is_share_shown(const void *context, const struct relation *share)
{
    const struct local_reader *reader = context;
    struct view view;
    bool shown = view_find(&view, reader->viewer, reader->spool, NULL, &share->owner, VIEW_SHOWN);
    view_release(&view);
    return shown;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    struct timeline_item item = timeline_item_of(&(struct list_item){0}, buf_span(&reader->detail));
    struct group *group = groups_find(reader->spool, item.group);
    if (!group || !view_of_row(view, reader->viewer, reader->spool, group, &item.row))
        return false;
    view->reached_in = (struct view_place){&local_timeline, ref->number};
    return !item.by_share ||
           timeline_is_shared(reader->spool, group, &item.row, is_share_shown, reader);
}

const struct local_group local_timeline = {.name = TIMELINE_GROUP,
                                           .title = "The people and groups that you follow",
                                           .status = 'y',
                                           .measure = measure,
                                           .seek = seek,
                                           .view = make_view};

/* local.replies, whose list the spool keeps.  Its articles are those of other groups, and name
 * their own group in Newsgroups, so that a follow-up goes there. */
#include "render/local.h"

#include "spool/lists.h"

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    struct list_item item;
    if (!lists_seek(reader->spool, LIST_REPLIES, from, backwards, &item))
        return false;
    *ref = (struct local_ref){item.number, item.id, item.arrived};
    return true;
}

static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    struct list_size size = lists_size(reader->spool, LIST_REPLIES);
    struct local_ref first;
    uint32_t low = seek(reader, 0, false, &first) ? first.number : size.high + 1;
    *extent = (struct local_extent){size.count, low, size.high, size.created};
    return true;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    return view_find(view, reader->viewer, reader->spool, NULL, &ref->id, VIEW_SHOWN);
}

static bool has_any(struct spool *spool)
{
    return lists_size(spool, LIST_REPLIES).count > 0;
}

static uint32_t number_of(const struct view *view)
{
    return lists_number(view->spool, LIST_REPLIES, &view->row.id);
}

const struct local_group local_replies = {.name = "local.replies",
                                          .title = "Replies to your posts, and mentions of you",
                                          .status = 'y',
                                          .measure = measure,
                                          .seek = seek,
                                          .view = make_view,
                                          .has_any = has_any,
                                          .number_of = number_of};

/* local.replies, whose list the spool keeps.  Its articles are those of other groups, and name
 * their own group in Newsgroups, so that a follow-up goes there. */
#include "render/local.h"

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
    *extent = local_measure_list(reader->spool, LIST_REPLIES);
    return true;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    return view_find(view, reader->viewer, reader->spool, NULL, &ref->id, VIEW_SHOWN);
}

const struct local_group local_replies = {.name = "local.replies",
                                          .title = "Replies to your posts, and mentions of you",
                                          .status = 'y',
                                          .measure = measure,
                                          .seek = seek,
                                          .view = make_view};

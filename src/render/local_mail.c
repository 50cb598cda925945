/* local.mail, whose list is kept with the messages. */
#include "render/local.h"

#include "private/mailbox.h"
#include "private/pointer.h"

/* The numbers are listed without the login too: a reader logs in only when it sees a reason to. */
static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    *extent = local_measure_mail(reader->spool, MAIL_MESSAGES);
    return reader->viewer->has_private;
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    return reader->viewer->reading_key &&
           local_seek_mail(reader->spool, MAIL_MESSAGES, from, backwards, ref);
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    if (ref->number > reader->mail_seen)
        reader->mail_seen = ref->number;
    struct msgid post;
    if (!view_of_mail(view, reader->viewer, reader->spool, &ref->id, ref->number))
        return false;
    if (!pointer_read(&view->held.article, &post))
        return true;
    /* An edit of that post has a pointer of its own. */
    view_release(view);
    bool shown = view_find(view, reader->viewer, reader->spool, NULL, &post, VIEW_SHOWN) &&
                 msgid_equal(&view->row.id, &post);
    view->reached_in = (struct view_place){&local_mail, ref->number};
    return shown;
}

const struct local_group local_mail = {.name = MAILBOX_GROUP,
                                       .title = "Your private messages, received and sent",
                                       .status = 'y',
                                       .needs_login = true,
                                       .mail_list = MAIL_MESSAGES,
                                       .measure = measure,
                                       .seek = seek,
                                       .view = make_view};

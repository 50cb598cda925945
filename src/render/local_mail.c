/* local.mail, whose list is kept with the messages. */
#include "render/local.h"

#include "private/mailbox.h"
#include "private/pointer.h"

static struct local_ref ref_to(const struct mail *mail)
{
    return (struct local_ref){mail->number, mail->id, mail->arrived};
}

/* The numbers are listed without the login too: a reader logs in only when it sees a reason to. */
static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    struct mail first;
    *extent = (struct local_extent){0};
    if (!reader->viewer->has_private)
        return false;
    extent->count = mail_list_count(reader->spool, MAIL_MESSAGES);
    extent->high = mail_list_high(reader->spool, MAIL_MESSAGES);
    extent->low = extent->high + 1;
    if (mail_seek(reader->spool, MAIL_MESSAGES, 0, false, &first)) {
        extent->low = first.number;
        extent->created = first.arrived;
    }
    return true;
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    struct mail mail;
    if (!reader->viewer->reading_key ||
        !mail_seek(reader->spool, MAIL_MESSAGES, from, backwards, &mail))
        return false;
    *ref = ref_to(&mail);
    return true;
}

static bool find(struct local_reader *reader, const struct msgid *id, struct local_ref *ref)
{
    struct mail mail;
    if (!reader->viewer->reading_key || !mail_find(reader->spool, id, &mail) ||
        mail.list != MAIL_MESSAGES)
        return false;
    *ref = ref_to(&mail);
    return true;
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
                                       .measure = measure,
                                       .seek = seek,
                                       .find = find,
                                       .view = make_view};

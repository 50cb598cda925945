/* local.notices, whose list is kept with the messages. */
#include "render/local.h"

#include "private/plain.h"

static struct local_ref ref_to(const struct mail *mail)
{
    return (struct local_ref){mail->number, mail->id, mail->arrived};
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    struct mail mail;
    if (!mail_seek(reader->spool, MAIL_NOTICES, from, backwards, &mail))
        return false;
    *ref = ref_to(&mail);
    return true;
}

static bool find(struct local_reader *reader, const struct msgid *id, struct local_ref *ref)
{
    struct mail mail;
    if (!mail_find(reader->spool, id, &mail) || mail.list != MAIL_NOTICES)
        return false;
    *ref = ref_to(&mail);
    return true;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    struct article article;
    if (!plain_parse(mail_opened(reader->spool, &ref->id), &article))
        return false;
    struct notice notice = {.id = ref->id, .number = ref->number, .date = article.date};
    buf_add(&notice.subject, article.subject);
    buf_add(&notice.body, article.body);
    view_of_notice(view, reader->viewer, reader->spool, NOTICES_GROUP, &notice);
    notices_release(&notice);
    return true;
}

/* The group counts as new from its oldest notice, so that readers offer it then. */
static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    uint32_t high = mail_list_high(reader->spool, MAIL_NOTICES);
    struct local_ref oldest = {.number = high + 1};
    seek(reader, 0, false, &oldest);
    *extent = (struct local_extent){mail_list_count(reader->spool, MAIL_NOTICES), oldest.number,
                                    high, oldest.arrived};
    return true;
}

const struct local_group local_notices = {.name = NOTICES_GROUP,
                                          .title = "What has happened to your posts and groups",
                                          .status = 'n',
                                          .measure = measure,
                                          .seek = seek,
                                          .find = find,
                                          .view = make_view};

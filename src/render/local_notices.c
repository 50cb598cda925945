/* local.notices, whose list is kept with the messages. */
#include "render/local.h"

#include "private/plain.h"

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    return local_seek_mail(reader->spool, MAIL_NOTICES, from, backwards, ref);
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    struct article notice;
    if (!plain_parse(mail_opened(reader->spool, &ref->id), &notice))
        return false;
    notice.id = ref->id;
    view_of_notice(view, reader->viewer, reader->spool, NOTICES_GROUP, ref->number, &notice);
    return true;
}

/* The group counts as new from its oldest notice, so that readers offer it then. */
static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    *extent = local_measure_mail(reader->spool, MAIL_NOTICES);
    return true;
}

const struct local_group local_notices = {.name = NOTICES_GROUP,
                                          .title = "What has happened to your posts and groups",
                                          .status = 'n',
                                          .mail_list = MAIL_NOTICES,
                                          .measure = measure,
                                          .seek = seek,
                                          .view = make_view};

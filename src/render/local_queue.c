/* local.queue: the submissions that wait for this moderator, each under its post's Message-ID. */
#include "render/local.h"

#include "private/submission.h"

static bool waits(const struct local_reader *reader, const struct submission *submission)
{
    return !submission_obstacle(reader->spool, submission, &reader->viewer->user);
}

static struct local_ref ref_to(const struct submission *submission)
{
    return (struct local_ref){submission->mail.number, submission->post.id,
                              submission->mail.arrived};
}

static bool seek(struct local_reader *reader, uint32_t from, bool backwards, struct local_ref *ref)
{
    const struct reading_key *key = reader->viewer->reading_key;
    struct submission submission = {0};
    struct mail mail;
    bool found = false;
    while (key && !found && mail_seek(reader->spool, MAIL_SUBMISSIONS, from, backwards, &mail)) {
        found = submission_load(reader->spool, key, &mail.id, &submission) &&
                waits(reader, &submission);
        if (mail.number == (backwards ? 0 : UINT32_MAX))
            break;
        from = backwards ? mail.number - 1 : mail.number + 1;
    }
    if (found)
        *ref = ref_to(&submission);
    submission_release(&submission);
    return found;
}

/* Before the login, what cannot be opened is counted too. */
static bool measure(struct local_reader *reader, struct local_extent *extent)
{
    if (!reader->viewer->has_private)
        return false;
    struct local_extent all = local_measure_mail(reader->spool, MAIL_SUBMISSIONS);
    *extent = reader->viewer->reading_key ? (struct local_extent){0, all.high + 1, all.high, 0}
                                          : (struct local_extent){all.count, all.low, all.high, 0};
    struct submission each = {0};
    while (submission_next(reader->spool, reader->viewer->reading_key, &each))
        if (waits(reader, &each) && !extent->count++)
            extent->low = each.mail.number;
    submission_release(&each);
    return true;
}

static bool find(struct local_reader *reader, const struct msgid *id, struct local_ref *ref)
{
    struct submission submission;
    bool found = submission_find(reader->spool, reader->viewer->reading_key, id, &submission) &&
                 waits(reader, &submission);
    if (found)
        *ref = ref_to(&submission);
    submission_release(&submission);
    return found;
}

static bool make_view(struct local_reader *reader, struct local_ref *ref, struct view *view)
{
    struct submission submission = {0};
    struct mail mail;
    struct held held;
    bool shown = mail_seek(reader->spool, MAIL_SUBMISSIONS, ref->number, false, &mail) &&
                 mail.number == ref->number &&
                 submission_load(reader->spool, reader->viewer->reading_key, &mail.id, &submission);
    if (shown) {
        submission_show(&submission, &held);
        shown = view_of_local(view, reader->viewer, reader->spool, SUBMISSION_GROUP, ref->number,
                              &held);
        view->is_submission = true;
        view->enclosed_in = mail.id;
    }
    submission_release(&submission);
    return shown;
}

const struct local_group local_queue = {.name = SUBMISSION_GROUP,
                                        .title = "Posts that wait for you to approve or reject",
                                        .status = 'y',
                                        .needs_login = true,
                                        .measure = measure,
                                        .seek = seek,
                                        .find = find,
                                        .view = make_view};

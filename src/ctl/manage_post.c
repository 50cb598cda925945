/* The actions of "manage" that name a post. */
#include "ctl/manage.h"

#include "article/json.h"
#include "base/clock.h"
#include "draft/decision.h"
#include "private/opening.h"

struct manage_control {
    const char *verb, *control, *what;
    bool on_thread;
};

static struct manage_control control_for(const char *verb)
{
    static const struct manage_control controls[] = {
        {"pin", "pin", "pin", false},
        {"unpin", "unpin", "unpinning", false},
        {"close", "comments-close", "closing of the thread", true},
        {"reopen", "comments-open", "reopening of the thread", true},
    };
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        if (strcmp(verb, controls[i].verb) == 0)
            return controls[i];
    return (struct manage_control){"cancel", "cancel", "cancel", false};
}

static bool write_control(struct manage *manage, struct spool *spool, const struct msgid *id,
                          struct error *error)
{
    static const struct viewer stranger;
    struct manage_control control = control_for(manage->verb);
    struct view view;
    if (!view_find(&view, &stranger, spool, NULL, id, VIEW_HELD)) {
        view_release(&view);
        return output_check_not_mail(spool, id, error) &&
               output_not_held(msgid_format(id).text, error);
    }
    const struct article *post = &view.held.article;
    const struct manifest *manifest = groups_manifest(spool, view.group);
    struct span target =
        control.on_thread && post->references.len ? article_root(post) : post->message_id;
    manage->group = view.group->id;
    buf_printf(&manage->draft, "Newsgroups: %s\r\nControl: %s %.*s\r\n\r\n", manage->group.text,
               control.control, SPAN_ARG(target));
    view_release(&view);
    if (*manage->rest && manifest && manifest->type == GROUP_CLOSED)
        return error_set(error, EX_DATAERR,
                         "in a closed group it takes no note, since anybody could read that");
    bool written = manage_add_note(&manage->draft, manage->rest, "\r\n", error);
    buf_add_text(&manage->draft, "\r\n");
    return written;
}

bool manage_mark(struct manage *manage, struct error *error)
{
    struct msgid id;
    if (!output_read_id(manage->object, &id, error))
        return false;
    struct spool *spool = spool_open_to_read(manage->run->config.state_dir, error);
    bool written = spool && write_control(manage, spool, &id, error);
    return spool && spool_close(spool, error) && written &&
           manage_queue_draft(manage,
                              strcmp(manage->verb, "cancel") == 0 ? &kind_cancel : &kind_marker,
                              control_for(manage->verb).what, error);
}

static struct reading_key *unlock(const struct manage *manage, struct error *error)
{
    return manage_require_private(manage, "moderating", error)
               ? opening_unlock(&manage->run->config, true, error)
               : NULL;
}

bool manage_decide(struct manage *manage, struct error *error)
{
    bool approves = strcmp(manage->verb, "approve") == 0;
    struct msgid id;
    struct buf note = {0};
    struct reading_key *key = NULL;
    if (output_read_id(manage->object, &id, error) &&
        manage_add_note(&note, manage->rest, "\n", error))
        key = unlock(manage, error);
    struct spool *spool = key ? spool_open_to_read(manage->run->config.state_dir, error) : NULL;
    bool written = spool && decision_add_draft(&manage->draft, spool, key, &manage->user, &id,
                                               approves, buf_span(&note), error);
    written = spool && spool_close(spool, error) && written;
    reading_key_free(key);
    buf_free(&note);
    if (written)
        snprintf(manage->group.text, sizeof manage->group.text, "%.*s",
                 SPAN_ARG(article_ours(buf_span(&manage->draft)).group));
    return written &&
           manage_queue_draft(manage, &kind_decision, approves ? "approval" : "rejection", error);
}

static void add_submission(struct output_list *list, const struct article *post)
{
    struct msgid_text id = msgid_format(&post->id);
    struct clock_text date = clock_format_iso(post->date);
    struct fingerprint author = key_fingerprint(&post->author);
    json_t *object =
        list->json ? json_pack("{ss so ss ss so so}", "id", id.text, "group",
                               json_clean_string(post->group), "date", date.text, "fingerprint",
                               author.text, "from", json_clean_string(post->from), "subject",
                               json_clean_string(post->subject))
                   : NULL;
    output_add(list, object, "%s %s %.*s %s %.*s", id.text, date.text, SPAN_ARG(post->group),
               author.text, SPAN_ARG(output_label(post->subject)));
}

bool manage_list_queue(struct manage *manage, struct error *error)
{
    struct output_list list = {.json = manage->json};
    struct reading_key *key = unlock(manage, error);
    struct spool *spool = key ? spool_open_to_read(manage->run->config.state_dir, error) : NULL;
    struct submission each = {0};
    while (spool && submission_next(spool, key, &each))
        if (!submission_obstacle(spool, &each, &manage->user))
            add_submission(&list, &each.post);
    submission_release(&each);
    reading_key_free(key);
    bool listed = spool && spool_close(spool, error);
    output_finish(&list, listed);
    return listed;
}

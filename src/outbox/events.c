#include "outbox/events.h"

#include "article/article.h"
#include "article/group_id.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/commands.h"
#include "base/text.h"

/* As the official client words it */
#define REJECTION "Not approved: "

void events_free(struct event *event)
{
    buf_free(&event->key);
    buf_free(&event->subject);
    buf_free(&event->body);
    json_decref(event->submission);
    event->submission = NULL;
}

bool events_add(const char *state_dir, const struct event *event, struct error *error)
{
    struct buf body = {0};
    text_add_lines(&body, buf_span(&event->body), "\r\n");
    json_t *record = json_pack("{sI so ss sO*}", "date", (json_int_t)clock_now(), "subject",
                               json_clean_string(buf_span(&event->subject)), "body",
                               buf_text(&body), "submission", event->submission);
    buf_free(&body);
    return outbox_add_event(state_dir, buf_span(&event->key), mem_checked(record), error);
}

enum file_status events_load(const char *state_dir, const struct outbox_item *item,
                             struct event *event, struct error *error)
{
    json_t *record;
    enum file_status status = outbox_load_event(state_dir, item, &record, error);
    *event = (struct event){.date = json_integer_value(json_object_get(record, "date")),
                            .submission = json_incref(json_object_get(record, "submission"))};
    buf_add(&event->subject, json_member_span(record, "subject"));
    buf_add(&event->body, json_member_span(record, "body"));
    json_decref(record);
    return status;
}

bool events_add_submitted(const char *state_dir, const struct queued *queued, struct error *error)
{
    struct article post;
    if (!verdict_ok(article_split(buf_span(&queued->article), &post)))
        return true;
    struct event event = {.submission =
                              json_pack("{so so ss}", "group", json_clean_string(post.group),
                                        "subject", json_clean_string(text_trim(post.subject)),
                                        "inboxes", buf_text(&queued->inboxes))};
    buf_printf(&event.key, "submitted %.*s", SPAN_ARG(post.message_id));
    buf_add_text(&event.subject, "Sent to the moderators: ");
    queued_add_title(&event.subject, queued);
    commands_printf(
        &event.body,
        "Your post to %.*s\n"
        "waits for a moderator.  There will be a notice here if it is approved.\n"
        "A moderator who turns it down may say why by private mail, which you get\n"
        "after \"unseen-ctl private on\", or may say nothing.  This is what you wrote:\n\n",
        SPAN_ARG(post.group));
    queued_add_source(&event.body, queued, "\n");
    bool added = events_add(state_dir, &event, error);
    events_free(&event);
    return added;
}

bool events_is_rejection(struct span subject)
{
    return span_starts(subject, REJECTION);
}

static bool went_to(const json_t *submission, const struct key *moderator)
{
    struct span rest = json_member_span(submission, "inboxes");
    for (struct span inbox; span_next_word(&rest, &inbox);)
        if (group_id_belongs_to(inbox, moderator))
            return true;
    return false;
}

static bool add_rejected(const char *state_dir, const struct msgid *message,
                         const json_t *submission, struct error *error)
{
    struct event event = {0};
    buf_printf(&event.key, "rejected %s", msgid_format(message).text);
    buf_printf(&event.subject, "Rejected: %.*s", SPAN_ARG(json_member_span(submission, "subject")));
    commands_printf(&event.body,
                    "A moderator of %.*s has turned down your post.\n"
                    "The reason came by private mail.  Read it in local.mail, or find it with\n\n"
                    "    unseen-ctl search --private --group local.mail 'Not approved'\n",
                    SPAN_ARG(json_member_span(submission, "group")));
    bool added = events_add(state_dir, &event, error);
    events_free(&event);
    return added;
}

bool events_add_rejected(const char *state_dir, const struct msgid *message,
                         const struct key *sender, struct span subject, struct error *error)
{
    if (!span_eat(&subject, REJECTION))
        return true;
    json_t *title = json_clean_string(text_trim(subject));
    struct outbox_list list;
    bool sound = outbox_list(state_dir, &list, error), found = false;
    for (size_t i = list.event_count; sound && !found && i; i--) {
        /* A damaged notice must not keep mail from being opened. */
        struct event event;
        struct error ignored;
        found = events_load(state_dir, &list.events[i - 1], &event, &ignored) == FILE_READ &&
                json_equal(json_object_get(event.submission, "subject"), title) &&
                went_to(event.submission, sender);
        sound = !found || add_rejected(state_dir, message, event.submission, error);
        events_free(&event);
    }
    outbox_list_free(&list);
    json_decref(title);
    return sound;
}

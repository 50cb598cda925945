/* The actions of "manage" that name posts. */
#include "ctl/manage.h"

#include "article/json.h"
#include "article/link.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "draft/decision.h"
#include "draft/draft.h"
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

/* Whether the word could only be meant as a Message-ID, even if it is mistyped. */
static bool looks_like_id(struct span word)
{
    struct msgid id;
    return link_read_id(word, &id) ||
           (word.len == BASE32_LENGTH(MSGID_SIZE) && span_only(word, BASE32_ALPHABET)) ||
           span_ends(word, "@unseenet") || span_ends(word, "@unseenet>") ||
           (span_starts(word, "<") && span_ends(word, ">"));
}

/* A shell gives "$ids" as one argument. */
static bool has_only_ids(const char *argument)
{
    size_t count = 0;
    for (struct span rest = span_of(argument), word; span_next_word(&rest, &word); count++)
        if (!looks_like_id(word))
            return false;
    return count > 0;
}

static bool add_ids(struct msgid_list *ids, const char *argument, struct error *error)
{
    bool read = true;
    for (struct span rest = span_of(argument), word; read && span_next_word(&rest, &word);) {
        char *typed = span_dup(word);
        struct msgid id;
        read = output_read_id(typed, &id, error);
        if (read && !msgid_list_has(ids, &id))
            msgid_list_add(ids, id);
        free(typed);
    }
    return read;
}

/* The IDs come first, and *note gets the words after them.  A note may be public, so an ID that
 * stands in it alone is taken for a slip. */
static bool read_ids(const struct manage *manage, struct msgid_list *ids, char ***note,
                     struct error *error)
{
    struct msgid id;
    bool read = has_only_ids(manage->object) ? add_ids(ids, manage->object, error)
                                             : output_read_id(manage->object, &id, error);
    if (read && !ids->count)
        msgid_list_add(ids, id);
    for (*note = manage->rest; read && **note && has_only_ids(**note); ++*note)
        read = add_ids(ids, **note, error);
    for (char **word = *note; read && *word; word++)
        if (has_only_ids(*word))
            return error_set(error, EX_USAGE,
                             "%s stands after the start of the note; put all IDs first, or put the "
                             "whole note in quotes",
                             *word);
    return read;
}

/* A draft for each of several posts, of which none is queued unless all can be. */
struct manage_batch {
    const struct msgid_list *ids;
    char **note;
    const struct draft_kind *kind;
    const char *what;
    bool (*write)(const struct manage *manage, const struct manage_batch *batch,
                  struct spool *spool, const struct msgid *id, struct buf *draft,
                  struct error *error);
    struct manage_control control;
    const struct reading_key *key;
};

static bool write_batch(const struct manage *manage, const struct manage_batch *batch,
                        struct buf *drafts, struct error *error)
{
    const struct config *config = &manage->run->config;
    const struct msgid_list *ids = batch->ids;
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    bool written = spool != NULL;
    for (size_t i = 0; written && i < ids->count; i++) {
        written = batch->write(manage, batch, spool, &ids->items[i], &drafts[i], error);
        groups_trim(spool);
    }
    written = spool && spool_close(spool, error) && written;
    /* The first is checked as it is queued, which is before any other. */
    for (size_t i = 1; written && i < ids->count; i++)
        written = draft_check(config, batch->kind, buf_span(&drafts[i]), error) ||
                  error_wrap(error, "%s", msgid_format(&ids->items[i]).text);
    return written;
}

static bool queue_batch(struct manage *manage, const struct manage_batch *batch,
                        struct error *error)
{
    struct buf *drafts = mem_alloc(batch->ids->count, sizeof *drafts);
    bool queued = write_batch(manage, batch, drafts, error);
    for (size_t i = 0; i < batch->ids->count; i++) {
        buf_free(&manage->draft);
        manage->draft = drafts[i];
        if (queued && !i)
            SPAN_COPY(manage->group.text, article_ours(buf_span(&manage->draft)).group);
        queued = queued && manage_queue_draft(manage, batch->kind, batch->what, error);
    }
    free(drafts);
    return queued;
}

static bool write_control(const struct manage *manage, const struct manage_batch *batch,
                          struct spool *spool, const struct msgid *id, struct buf *draft,
                          struct error *error)
{
    (void)manage;
    static const struct viewer stranger;
    struct view view;
    if (!view_find(&view, &stranger, spool, NULL, id, VIEW_HELD)) {
        view_release(&view);
        return output_check_not_mail(spool, id, error) &&
               output_not_held(msgid_format(id).text, error);
    }
    const struct article *post = &view.held.article;
    const struct manifest *manifest = groups_manifest(spool, view.group);
    struct span target =
        batch->control.on_thread && post->references.len ? article_root(post) : post->message_id;
    buf_printf(draft, "Newsgroups: %s\r\nControl: %s %.*s\r\n\r\n", view.group->id.text,
               batch->control.control, SPAN_ARG(target));
    view_release(&view);
    if (*batch->note && manifest && manifest->type == GROUP_CLOSED)
        return error_set(error, EX_DATAERR,
                         "in a closed group it takes no note, since anybody could read that");
    bool written = manage_add_note(draft, batch->note, "\r\n", error);
    buf_add_text(draft, "\r\n");
    return written;
}

static bool queue_controls(struct manage *manage, const char *verb, const struct msgid_list *ids,
                           char **note, struct error *error)
{
    struct manage_control control = control_for(verb);
    const struct manage_batch batch = {
        ids,          note,          strcmp(verb, "cancel") == 0 ? &kind_cancel : &kind_marker,
        control.what, write_control, .control = control};
    return queue_batch(manage, &batch, error);
}

bool manage_cancel_posts(struct manage *manage, const struct msgid_list *posts, char **note,
                         struct error *error)
{
    return queue_controls(manage, "cancel", posts, note, error);
}

bool manage_mark(struct manage *manage, struct error *error)
{
    struct msgid_list ids = {0};
    char **note;
    bool queued = read_ids(manage, &ids, &note, error) &&
                  queue_controls(manage, manage->verb, &ids, note, error);
    free(ids.items);
    return queued;
}

static struct reading_key *unlock(const struct manage *manage, struct error *error)
{
    return manage_require_private(manage, "moderating", error)
               ? opening_unlock(&manage->run->config, true, error)
               : NULL;
}

static bool approves(const struct manage *manage)
{
    return strcmp(manage->verb, "approve") == 0;
}

static bool write_decision(const struct manage *manage, const struct manage_batch *batch,
                           struct spool *spool, const struct msgid *id, struct buf *draft,
                           struct error *error)
{
    struct buf note = {0};
    bool written = manage_add_note(&note, batch->note, "\n", error) &&
                   decision_add_draft(draft, spool, batch->key, &manage->user, id, approves(manage),
                                      buf_span(&note), error);
    buf_free(&note);
    return written;
}

bool manage_decide(struct manage *manage, struct error *error)
{
    struct msgid_list ids = {0};
    struct manage_batch batch = {&ids, .kind = &kind_decision,
                                 .what = approves(manage) ? "approval" : "rejection",
                                 .write = write_decision};
    struct reading_key *key =
        read_ids(manage, &ids, &batch.note, error) ? unlock(manage, error) : NULL;
    batch.key = key;
    bool queued = key && queue_batch(manage, &batch, error);
    reading_key_free(key);
    free(ids.items);
    return queued;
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
    struct output_list list = {.json = manage->run->json};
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

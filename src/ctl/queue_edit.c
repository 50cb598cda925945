#include "ctl/queue_edit.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/lock.h"
#include "base/text.h"
#include "ctl/editor.h"
#include "ctl/output.h"
#include "draft/draft.h"
#include "draft/revision.h"
#include "draft/sealing.h"
#include "private/opening.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct draft_edit {
    const struct invocation *run;
    uint32_t number;
    int hold;
    struct queued queued;
    struct reading_key *key; /* for a private draft */
    struct buf draft, source, edited;
    struct editor editor;
};

struct outbox_item *queue_edit_find(const char *state_dir, uint32_t number, bool to_change,
                                    struct outbox_list *drafts, struct error *error)
{
    if (!outbox_list(state_dir, drafts, error))
        return NULL;
    struct outbox_item *item = outbox_find(drafts, number);
    if (!item)
        error_set(error, EX_DATAERR, "there is no draft %" PRIu32 "; %s queue lists them", number,
                  commands_ctl());
    else if (to_change && outbox_is_held(state_dir, item))
        error_set(error, EX_TEMPFAIL, "draft %" PRIu32 " is open in an editor", number);
    else
        return item;
    return NULL;
}

/* Were it changed, the old text and the new might both appear. */
static bool check_unsent(const struct outbox_item *item, const struct queued *queued,
                         struct error *error)
{
    bool may_be_out = queued->offered.len || queued->parked || queued->inboxes.len;
    return !may_be_out || item->place == OUTBOX_REFUSED ||
           error_set(
               error, EX_DATAERR,
               "draft %" PRIu32
               " has been offered, so a node may have it; let %s finish, and then edit the post",
               item->number, commands_push());
}

static bool take_hold(struct draft_edit *edit, struct error *error)
{
    const struct config *config = &edit->run->config;
    struct outbox_list drafts;
    const struct outbox_item *item =
        queue_edit_find(config->state_dir, edit->number, true, &drafts, error);
    int lock = item ? outbox_reserve(config->state_dir, item, error) : -1;
    if (lock >= 0 && outbox_load(config->state_dir, item, &edit->queued, error) == FILE_READ &&
        check_unsent(item, &edit->queued, error))
        edit->hold = outbox_hold(config->state_dir, item, error);
    outbox_list_free(&drafts);
    if (lock >= 0)
        close(lock);
    return edit->hold >= 0;
}

bool queue_edit_open(const struct invocation *run, uint32_t number, struct queued *queued,
                     struct buf *text, struct reading_key **key, struct error *error)
{
    const struct draft_kind *kind = kinds_of(queued);
    if (!queued->sealed.len || !kind || !kinds_composer(kind)->is_editable) {
        buf_add(text, buf_span(&queued->text));
        return true;
    }
    *key = opening_unlock(&run->config, true, error);
    return *key &&
           (sealing_open(text, queued, *key) ||
            error_set(error, EX_DATAERR,
                      "draft %" PRIu32 " is damaged, or was written under another author key",
                      number));
}

static bool open_text(struct draft_edit *edit, struct error *error)
{
    const struct draft_kind *kind = kinds_of(&edit->queued);
    if (!kind || !kinds_composer(kind)->is_editable)
        return error_set(error, EX_DATAERR, "draft %" PRIu32 " has no text to edit", edit->number);
    if (!queue_edit_open(edit->run, edit->number, &edit->queued, &edit->draft, &edit->key, error))
        return false;
    /* A closed group's draft may be of any public kind inside. */
    const struct draft_kind *inside = kinds_of_text(buf_span(&edit->draft));
    if (!inside || !kinds_composer(inside)->is_editable)
        return error_set(error, EX_DATAERR, "draft %" PRIu32 " has no text to edit", edit->number);
    queued_add_source(&edit->source, buf_span(&edit->draft));
    return editor_start(&edit->editor, buf_span(&edit->source), edit->key != NULL, error);
}

/* A push that began meanwhile ends by itself, and the user's text must not be lost to it. */
static int wait_for_push(const struct invocation *run, struct error *error)
{
    enum { PAUSE_MILLISECONDS = 100 };
    int lock;
    for (bool first = true; (lock = lock_run(run->config.state_dir, "push", error)) < 0 &&
                            error->status == EX_TEMPFAIL;
         first = false) {
        if (first)
            log_notice(&run->log, "waiting for the push that is running");
        clock_sleep(PAUSE_MILLISECONDS);
    }
    return lock;
}

static bool is_changed(const struct draft_edit *edit)
{
    return !span_equal(buf_span(&edit->edited), buf_span(&edit->source));
}

/* An unchanged draft is made new too, since a push may have passed it over. */
static bool store(struct draft_edit *edit, struct draft_receipt *receipt, struct error *error)
{
    const struct config *config = &edit->run->config;
    int lock = wait_for_push(edit->run, error);
    if (lock < 0)
        return false;
    struct outbox_list drafts;
    struct revision revision = {
        queue_edit_find(config->state_dir, edit->number, false, &drafts, error),
        buf_span(&edit->draft), edit->key != NULL, buf_span(&edit->queued.portals)};
    const struct draft_sender sender = {DRAFT_FROM_FILE, edit->key, .revision = &revision};
    *receipt = (struct draft_receipt){.number = edit->number};
    snprintf(receipt->text, sizeof receipt->text, "draft %" PRIu32 " is unchanged", edit->number);
    bool stored = revision.item &&
                  (is_changed(edit)
                       ? draft_submit(config, &sender, buf_span(&edit->edited), receipt, error)
                       : revision.item->place != OUTBOX_WAITING ||
                             outbox_retry(config->state_dir, revision.item, &edit->queued, error));
    if (stored) {
        close(edit->hold);
        edit->hold = -1;
    }
    outbox_list_free(&drafts);
    close(lock);
    return stored;
}

static bool wants_another_try(const struct draft_edit *edit, const struct error *error)
{
    char answer[80];
    if (error->status != EX_DATAERR || !isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return false;
    log_error(&edit->run->log, "%s", error->text);
    fputs("Edit it again? [Y/n] ", stderr);
    return fgets(answer, sizeof answer, stdin) && *answer != 'n' && *answer != 'N';
}

static bool edit_until_stored(struct draft_edit *edit, struct error *error)
{
    struct draft_receipt receipt;
    for (;;) {
        if (!editor_run(&edit->editor, &edit->edited, error))
            return false;
        if (store(edit, &receipt, error))
            break;
        if (!wants_another_try(edit, error))
            return false;
    }
    if (*receipt.left_out)
        log_notice(&edit->run->log, "these header lines are not sent: %s", receipt.left_out);
    if (edit->run->json)
        output_json(json_pack("{sI sb}", "number", (json_int_t)receipt.number, "changed",
                              is_changed(edit)));
    else if (edit->run->log.level >= LOG_LEVEL_NOTICE)
        puts(receipt.text);
    return true;
}

bool queue_edit(const struct invocation *run, uint32_t number, struct error *error)
{
    struct draft_edit edit = {run, number, .hold = -1};
    bool opened = take_hold(&edit, error) && open_text(&edit, error);
    bool done = opened && edit_until_stored(&edit, error);
    bool keep = !done && is_changed(&edit) && text_trim(buf_span(&edit.edited)).len;
    if (keep)
        log_error(&run->log, "what you wrote is in %s", edit.editor.path);
    if (opened && !done)
        error_wrap(error, "draft %" PRIu32 " stays as it was", number);
    editor_finish(&edit.editor, keep);
    if (edit.hold >= 0)
        close(edit.hold);
    reading_key_free(edit.key);
    queued_free(&edit.queued);
    buf_free(&edit.draft);
    buf_free(&edit.source);
    buf_free(&edit.edited);
    return done;
}

#include "ctl/ctl.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "ctl/output.h"
#include "ctl/queue_edit.h"
#include "draft/sealing.h"
#include "files/budget.h"
#include "outbox/outbox.h"
#include "private/mailbox.h"
#include "private/opening.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct queue_request {
    const struct invocation *run;
    struct output_list output;
    struct outbox_list drafts;
    struct reading_key *key;
    bool has_tried_key;
};

static const char *state_of(const struct outbox_item *item)
{
    return item->place == OUTBOX_REFUSED ? "refused" : "waiting";
}

static json_t *describe(const struct outbox_item *item, const struct queued *queued)
{
    return mem_checked(json_pack(
        "{sI ss ss so so so?}", "number", (json_int_t)item->number, "state", state_of(item),
        "written", clock_format_iso(queued->written).text, "group",
        json_clean_string(queued_group(queued)), "subject",
        json_clean_string(queued->sealed.len ? SPAN("private") : queued_header(queued, "Subject")),
        "reason", queued->note.len ? json_clean_string(buf_span(&queued->note)) : NULL));
}

static void add_draft(struct output_list *output, const struct outbox_item *item,
                      const struct queued *queued)
{
    struct buf about = {0};
    queued_add_title(&about, queued);
    if (queued->note.len)
        buf_printf(&about, " (%s)", buf_text(&queued->note));
    output_add(output, output->json ? describe(item, queued) : NULL, "%" PRIu32 " %s %s %.*s %s",
               item->number, state_of(item), clock_format_iso(queued->written).text,
               SPAN_ARG(queued_group(queued)), buf_text(&about));
    buf_free(&about);
}

/* A listing asks for no passphrase.  Without the key, a letter is shown as going to local.mail. */
static void find_recipient(struct queue_request *request, struct queued *queued)
{
    struct error unreported;
    struct buf text = {0};
    if (!span_is(queued_group(queued), MAILBOX_GROUP))
        return;
    if (!request->has_tried_key)
        request->key = opening_unlock(&request->run->config, false, &unreported);
    request->has_tried_key = true;
    if (request->key)
        (void)!sealing_open(&text, queued, request->key);
    buf_free(&text);
}

/* A damaged draft hides no other. */
static int list(struct queue_request *request)
{
    int status = EX_OK;
    for (size_t i = 0; i < request->drafts.count; i++) {
        const struct outbox_item *item = &request->drafts.items[i];
        struct queued queued;
        struct error error;
        enum file_status read = outbox_load(request->run->config.state_dir, item, &queued, &error);
        if (read == FILE_READ) {
            find_recipient(request, &queued);
            add_draft(&request->output, item, &queued);
        } else if (read != FILE_MISSING) {
            status = log_failure(&request->run->log, &error);
        }
        queued_free(&queued);
    }
    output_finish(&request->output, true);
    return status;
}

static bool show(struct queue_request *request, struct outbox_item *item, struct error *error)
{
    struct queued queued;
    struct buf text = {0}, typed = {0}, source = {0};
    bool read = outbox_load(request->run->config.state_dir, item, &queued, error) == FILE_READ &&
                queue_edit_open(request->run, item->number, &queued, &text, &request->key, error);
    queued_add_source(&typed, buf_span(&text));
    text_add_lines(&source, buf_span(&typed), "\n");
    if (read && request->output.json) {
        json_t *object = describe(item, &queued);
        json_object_set_new(object, "text", json_string(buf_text(&source)));
        output_json(object);
    } else if (read) {
        if (queued.note.len)
            log_notice(&request->run->log, "%s: %s", state_of(item), buf_text(&queued.note));
        if (queued.blobs.len)
            log_notice(&request->run->log, "its attached files are not part of this text");
        output_span(buf_span(&source));
    }
    buf_free(&text);
    buf_free(&typed);
    buf_free(&source);
    queued_free(&queued);
    return read;
}

static bool retry(struct queue_request *request, struct outbox_item *item, struct error *error)
{
    const char *state_dir = request->run->config.state_dir;
    struct queued queued;
    bool done = outbox_load(state_dir, item, &queued, error) == FILE_READ &&
                outbox_retry(state_dir, item, &queued, error);
    queued_free(&queued);
    return done;
}

static bool drop(struct queue_request *request, struct outbox_item *item, struct error *error)
{
    const char *state_dir = request->run->config.state_dir;
    struct queued queued;
    if (outbox_load(state_dir, item, &queued, error) == FILE_READ && queued_is_signed(&queued) &&
        item->place != OUTBOX_REFUSED)
        log_notice(&request->run->log, "draft %" PRIu32 " has been offered, so a node may have it",
                   item->number);
    bool had_files = queued.blobs.len;
    queued_free(&queued);
    return outbox_withdraw(state_dir, item, error) &&
           (!had_files || budget_sweep(&request->run->config, error));
}

static const struct action {
    const char *name;
    bool (*run)(struct queue_request *request, struct outbox_item *item, struct error *error);
    bool changes, needs_run_lock;
} actions[] = {
    {"show", show, false, false}, {"retry", retry, true, true}, {"drop", drop, true, false}};

static bool act_on(struct queue_request *request, const struct action *action, uint32_t number,
                   struct error *error)
{
    struct outbox_item *item = queue_edit_find(request->run->config.state_dir, number,
                                               action->changes, &request->drafts, error);
    return item && action->run(request, item, error);
}

static bool act(struct queue_request *request, struct error *error)
{
    const struct invocation *run = request->run;
    const struct action *action = NULL;
    uint64_t number;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (strcmp(run->args[0], actions[i].name) == 0)
            action = &actions[i];
    bool edits = strcmp(run->args[0], "edit") == 0;
    if ((!action && !edits) || run->arg_count != 2 ||
        !span_to_number(span_of(run->args[1]), UINT32_MAX, &number))
        return error_set(error, EX_USAGE,
                         "queue takes show, edit, retry or drop, and a draft's number");
    if (edits)
        return queue_edit(run, (uint32_t)number, error);
    if (!action->needs_run_lock)
        return act_on(request, action, (uint32_t)number, error);
    int lock = config_make_state_dir(&run->config, error)
                   ? lock_run(run->config.state_dir, "push", error)
                   : -1;
    if (lock < 0)
        return false;
    bool done = act_on(request, action, (uint32_t)number, error);
    close(lock);
    return done;
}

static bool list_or_act(struct invocation *run, struct error *error)
{
    struct queue_request request = {run, .output.json = run->json};
    bool done = run->arg_count ? act(&request, error)
                               : outbox_list(run->config.state_dir, &request.drafts, error);
    if (done && !run->arg_count)
        run->status = list(&request);
    outbox_list_free(&request.drafts);
    reading_key_free(request.key);
    return done;
}

const struct program ctl_queue = {
    CTL_PROGRAM,
    "queue",
    "[show|edit|retry|drop N]",
    "Lists the drafts that wait or were refused; prints, edits, retries or discards one.",
    .max_args = 2,
    .has_json = true,
    .run = list_or_act};

#include "action/action.h"

#include "base/commands.h"
#include "catalog/who.h"
#include "choices/choices.h"
#include "render/view.h"

struct ignore_request {
    const struct action_call *call;
    bool ignores;
    struct viewer viewer;
    struct ignore_target {
        enum choice_list list;
        struct buf key, label;
    } * targets; /* one for each argument */
};

static bool find_thread(const struct ignore_request *request, struct spool *spool, struct msgid id,
                        struct ignore_target *target, struct error *error)
{
    if (!output_check_not_mail(spool, &id, error))
        return false;
    struct view view;
    bool held = view_find(&view, &request->viewer, spool, NULL, &id, VIEW_HELD);
    if (held) {
        id = view_thread(&view);
        /* The label is stored in the clear, and is listed without the login. */
        struct span subject = view.is_encrypted ? SPAN("") : output_label(view.row.subject);
        buf_printf(&target->label, "%s %.*s", view.newsgroup, SPAN_ARG(subject));
    }
    view_release(&view);
    target->list = CHOICE_IGNORED_THREADS;
    buf_add_text(&target->key, msgid_format(&id).text);
    return held || !request->ignores || output_not_held(buf_text(&target->key), error);
}

static bool find_key(const struct ignore_request *request, struct spool *spool, struct span typed,
                     struct ignore_target *target, struct error *error)
{
    const struct viewer *viewer = &request->viewer;
    struct who who;
    if (!who_resolve_in(spool, &request->call->run->config, viewer->reading_key, typed, &who,
                        error))
        return false;
    target->list = CHOICE_IGNORED_KEYS;
    buf_add_text(&target->key, who.fingerprint.text);
    if (!span_is(typed, who.fingerprint.text))
        buf_add(&target->label, output_label(typed));
    return !request->ignores || !viewer->has_user ||
           strcmp(key_fingerprint(&viewer->user).text, who.fingerprint.text) != 0 ||
           error_set(error, EX_DATAERR, "%s is your own key", who.fingerprint.text);
}

static bool find_targets(struct ignore_request *request, struct error *error)
{
    const struct invocation *run = request->call->run;
    struct msgid id;
    if (!viewer_load(&request->viewer, &run->config, &run->log, error))
        return false;
    request->viewer.reading_key = request->call->key;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    bool found = spool != NULL;
    for (size_t i = 0; found && i < run->arg_count; i++)
        found = output_read_id(run->args[i], &id, error)
                    ? find_thread(request, spool, id, &request->targets[i], error)
                    : find_key(request, spool, span_of(run->args[i]), &request->targets[i], error);
    return spool && spool_close(spool, error) && found;
}

/* All are checked before any is removed, since two IDs may be of one thread. */
static bool change(void *context, struct choices *choices, struct error *error)
{
    const struct ignore_request *request = context;
    const struct ignore_target *end = request->targets + request->call->run->arg_count;
    for (const struct ignore_target *each = request->targets; each < end; each++)
        if (!request->ignores && !choices_get(choices, each->list, buf_text(&each->key)))
            return error_set(error, EX_DATAERR, "%s is not ignored; %s ignore lists what is",
                             buf_text(&each->key), commands_ctl());
    for (const struct ignore_target *each = request->targets; each < end; each++)
        if (request->ignores)
            choices_set(choices, each->list, buf_text(&each->key), buf_span(&each->label));
        else
            choices_remove(choices, each->list, buf_text(&each->key));
    return true;
}

static bool change_all(struct action_call *call, struct error *error)
{
    size_t count = call->run->arg_count;
    struct ignore_request request = {call, call->action == &action_ignore,
                                     .targets = mem_alloc(count, sizeof *request.targets)};
    bool done = find_targets(&request, error) &&
                choices_change(call->run->config.state_dir, change, &request, error);
    for (struct ignore_target *each = request.targets; each < request.targets + count; each++) {
        if (done)
            action_say(call, "The %s %s is %s",
                       each->list == CHOICE_IGNORED_KEYS ? "key" : "thread", buf_text(&each->key),
                       request.ignores ? "ignored" : "shown again");
        buf_free(&each->key);
        buf_free(&each->label);
    }
    free(request.targets);
    viewer_free(&request.viewer);
    return done;
}

static void add_list(struct output_list *output, const struct choices *choices,
                     enum choice_list list, const char *kind, const char *member)
{
    for (struct choices_entry each = {0}; choices_next(choices, list, &each);)
        output_add(output,
                   json_pack("{ss ss ss}", "kind", kind, member, each.key, "label", each.value),
                   "%s %s %s", each.key, kind, each.value);
}

static bool list(struct action_call *call, struct error *error)
{
    struct choices choices = {0};
    bool loaded = choices_load(&choices, call->run->config.state_dir, error);
    add_list(&call->list, &choices, CHOICE_IGNORED_KEYS, "key", "fingerprint");
    add_list(&call->list, &choices, CHOICE_IGNORED_THREADS, "thread", "id");
    choices_free(&choices);
    return loaded;
}

const struct action action_ignore = {
    .name = "ignore",
    .arguments = "[WHO|ID...]",
    .summary =
        "Hides a key's posts, or an article's thread, in every reader; or lists what is hidden.",
    .epilogue = CTL_WHO_HELP,
    .max_args = SIZE_MAX,
    .run = change_all,
    .list = list,
};

const struct action action_unignore = {
    .name = "unignore",
    .arguments = "WHO|ID...",
    .summary = "Shows a key's posts, or a thread, again.",
    .epilogue = CTL_WHO_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = change_all,
};

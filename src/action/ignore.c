#include "action/action.h"

#include "base/commands.h"
#include "catalog/who.h"
#include "choices/choices.h"
#include "render/view.h"

struct ignore_request {
    const struct invocation *run;
    bool ignores;
    enum choice_list list;
    struct buf key, label;
};

static bool find_thread(struct ignore_request *request, struct spool *spool,
                        const struct viewer *viewer, struct msgid id, struct error *error)
{
    if (!output_check_not_mail(spool, &id, error))
        return false;
    struct view view;
    bool held = view_find(&view, viewer, spool, NULL, &id, VIEW_HELD);
    if (held) {
        id = view_thread(&view);
        /* The label is stored in the clear, and is listed without the login. */
        struct span subject = view.is_encrypted ? SPAN("") : output_label(view.row.subject);
        buf_printf(&request->label, "%s %.*s", view.newsgroup, SPAN_ARG(subject));
    }
    view_release(&view);
    request->list = CHOICE_IGNORED_THREADS;
    buf_add_text(&request->key, msgid_format(&id).text);
    return held || !request->ignores || output_not_held(buf_text(&request->key), error);
}

static bool find_key(struct ignore_request *request, struct spool *spool,
                     const struct viewer *viewer, struct span typed, struct error *error)
{
    struct who who;
    if (!who_resolve_in(spool, &request->run->config, viewer->reading_key, typed, &who, error))
        return false;
    request->list = CHOICE_IGNORED_KEYS;
    buf_add_text(&request->key, who.fingerprint.text);
    if (!span_is(typed, who.fingerprint.text))
        buf_add(&request->label, output_label(typed));
    return !request->ignores || !viewer->has_user ||
           strcmp(key_fingerprint(&viewer->user).text, who.fingerprint.text) != 0 ||
           error_set(error, EX_DATAERR, "%s is your own key", who.fingerprint.text);
}

/* One command, with a request for each argument. */
struct ignore_requests {
    struct ignore_request *items;
    size_t count;
};

static bool find_targets(const struct ignore_requests *all, const struct action_call *call,
                         struct error *error)
{
    const struct invocation *run = call->run;
    struct viewer viewer;
    struct msgid id;
    struct spool *spool = viewer_load(&viewer, &run->config, &run->log, error)
                              ? spool_open_to_read(run->config.state_dir, error)
                              : NULL;
    viewer.reading_key = call->key;
    bool found = spool != NULL;
    for (size_t i = 0; found && i < all->count; i++)
        found = output_read_id(run->args[i], &id, error)
                    ? find_thread(&all->items[i], spool, &viewer, id, error)
                    : find_key(&all->items[i], spool, &viewer, span_of(run->args[i]), error);
    found = spool && spool_close(spool, error) && found;
    viewer_free(&viewer);
    return found;
}

/* All are checked before any is removed, since two IDs may be of one thread. */
static bool change(void *context, struct choices *choices, struct error *error)
{
    const struct ignore_requests *all = context;
    const struct ignore_request *end = all->items + all->count;
    for (const struct ignore_request *each = all->items; each < end; each++)
        if (!each->ignores && !choices_get(choices, each->list, buf_text(&each->key)))
            return error_set(error, EX_DATAERR, "%s is not ignored; %s ignore lists what is",
                             buf_text(&each->key), commands_ctl());
    for (const struct ignore_request *each = all->items; each < end; each++)
        if (each->ignores)
            choices_set(choices, each->list, buf_text(&each->key), buf_span(&each->label));
        else
            choices_remove(choices, each->list, buf_text(&each->key));
    return true;
}

static bool change_all(struct action_call *call, bool ignores, struct error *error)
{
    const struct invocation *run = call->run;
    struct ignore_requests all = {mem_alloc(run->arg_count, sizeof *all.items), run->arg_count};
    for (size_t i = 0; i < all.count; i++)
        all.items[i] = (struct ignore_request){.run = run, .ignores = ignores};
    bool done = find_targets(&all, call, error) &&
                choices_change(run->config.state_dir, change, &all, error);
    for (struct ignore_request *each = all.items; each < all.items + all.count; each++) {
        if (done)
            action_say(call, "The %s %s is %s",
                       each->list == CHOICE_IGNORED_KEYS ? "key" : "thread", buf_text(&each->key),
                       ignores ? "ignored" : "shown again");
        buf_free(&each->key);
        buf_free(&each->label);
    }
    free(all.items);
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

static bool ignore(struct action_call *call, struct error *error)
{
    return change_all(call, true, error);
}

static bool unignore(struct action_call *call, struct error *error)
{
    return change_all(call, false, error);
}

const struct action action_ignore = {
    .name = "ignore",
    .arguments = "[WHO|ID...]",
    .summary =
        "Hides a key's posts, or an article's thread, in every reader; or lists what is hidden.",
    .epilogue = CTL_WHO_HELP,
    .max_args = SIZE_MAX,
    .run = ignore,
    .list = list,
};

const struct action action_unignore = {
    .name = "unignore",
    .arguments = "WHO|ID...",
    .summary = "Shows a key's posts, or a thread, again.",
    .epilogue = CTL_WHO_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = unignore,
};

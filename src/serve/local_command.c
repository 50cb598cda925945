/* The subject of a post to local.commands, run as one of the actions of action/action.h. */
#include "serve/local_post.h"

#include "action/action.h"
#include "article/link.h"
#include "base/text.h"
#include "render/view.h"
#include "requests/answers.h"

#define SEE_LIST "the first article of " ANSWERS_GROUP " lists the commands"

char *local_post_list_commands(void)
{
    struct buf out = {0};
    text_add_lines(
        &out,
        SPAN("Post here with a command as the subject. The text is ignored, and the\n"
             "post never leaves the leaf's machine. The answer is a new article here.\n"
             "\n"
             "WHO is a name as you see it, such as Bo~dvi6 or @bodil, or a fingerprint.\n"
             "ID is a Message-ID. To save copying one, follow up to that article, change\n"
             "the group to " ANSWERS_GROUP ", and write \"this\" for the ID, as in the\n"
             "subject \"fetch this\". Put quotation marks around a name with spaces.\n"),
        "\r\n");
    for (const struct action *action = NULL; (action = action_next(action));) {
        buf_printf(&out, "\r\n%s", action->name);
        for (size_t i = 0; i < ACTION_MAX_FLAGS && action->flags[i].name; i++)
            buf_printf(&out, " [--%s]", action->flags[i].name);
        buf_printf(&out, "%s%s\r\n", action->arguments ? " " : "",
                   action->arguments ? action->arguments : "");
        for (struct span rest = span_of(action->summary), line; span_next_line(&rest, &line);)
            buf_printf(&out, "    %.*s\r\n", SPAN_ARG(line));
    }
    return out.data;
}

/* A word, or what stands between quotation marks.  Phones put in curly ones. */
static bool next_argument(struct span *rest, struct span *argument)
{
    static const char *const marks[][2] = {{"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}};
    *rest = text_trim(*rest);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct span inside = *rest;
        const char *end = span_eat(&inside, marks[i][0])
                              ? memmem(inside.data, inside.len, marks[i][1], strlen(marks[i][1]))
                              : NULL;
        if (end) {
            *argument = span_head(inside, (size_t)(end - inside.data));
            *rest = span_skip(inside, argument->len + strlen(marks[i][1]));
            return true;
        }
    }
    return text_next_word(rest, argument);
}

/* Our messages give whole command lines, which may be pasted as they are. */
static const struct action *find_action(struct span *rest, struct error *error)
{
    struct span name = SPAN(""), word;
    text_next_word(rest, &name);
    bool is_program = span_is(name, "unseen-ctl") || span_is(name, "unseen-admin");
    if (is_program)
        text_next_word(rest, &name);
    struct span after = *rest;
    if ((span_is(name, "unseen-pull") || (is_program && span_is(name, "pull"))) &&
        text_next_word(&after, &word) && span_is(word, "--article")) {
        *rest = after;
        return &action_fetch;
    }
    for (const struct action *action = NULL; (action = action_next(action));)
        if (span_is_nocase(name, action->name))
            return action;
    if (!name.len || span_ends(name, ":"))
        error_set(error, EX_DATAERR,
                  "the subject must start with a command, and not with Re: or the like; " SEE_LIST);
    else
        error_set(error, EX_DATAERR, "there is no command \"%.*s\" here; " SEE_LIST,
                  SPAN_ARG(text_head(name, 40)));
    return NULL;
}

static bool set_flag(struct action_call *call, const struct action *action, struct span name,
                     struct error *error)
{
    for (size_t i = 0; i < ACTION_MAX_FLAGS && action->flags[i].name; i++)
        if (span_is(name, action->flags[i].name))
            return call->flags[i] = true;
    return error_set(error, EX_DATAERR, "%s has no option --%.*s here", action->name,
                     SPAN_ARG(name));
}

static void add_argument(struct invocation *run, char *argument)
{
    run->args = mem_resize(run->args, run->arg_count + 2, sizeof *run->args);
    run->args[run->arg_count++] = argument;
    run->args[run->arg_count] = NULL;
}

static bool read_arguments(struct action_call *call, struct invocation *run,
                           const struct action *action, struct span rest,
                           const struct decoded *head, struct error *error)
{
    struct span parent = {0};
    for (struct span ids = buf_span(&head->references), id; span_next_word(&ids, &id);)
        parent = id;
    for (struct span word; next_argument(&rest, &word);) {
        if (!span_eat(&word, "--"))
            add_argument(run, span_dup(parent.len && span_is_nocase(word, "this") ? parent : word));
        else if (!set_flag(call, action, word, error))
            return false;
    }
    return (run->arg_count >= action->min_args && run->arg_count <= action->max_args) ||
           error_set(error, EX_DATAERR, "usage: %s %s", action->name,
                     action->arguments ? action->arguments : "");
}

/* Without the login, an ID must be known to be public.  Any answer about another could tell whether
 * it is one of the user's private messages. */
static bool check_public(const struct action_call *call, struct error *error)
{
    const struct invocation *run = call->run;
    if (call->key || !reading_key_exists(run->config.state_dir))
        return true;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    bool is_public = true;
    for (size_t i = 0; spool && is_public && i < run->arg_count; i++) {
        struct msgid id;
        struct view view = {0};
        is_public = !link_read_id(span_of(run->args[i]), &id) ||
                    (view_find(&view, &(struct viewer){0}, spool, NULL, &id, VIEW_HELD) &&
                     !view.held.article.encrypted.data);
        view_release(&view);
    }
    return spool && spool_close(spool, error) &&
           (is_public ||
            error_set(error, EX_NOPERM, "log in with AUTHINFO; that article may be private"));
}

/* What a reader that has logged in is told may be private, so it is stored as such. */
static void answer(const struct client *client, const struct action_call *call, struct span command,
                   struct buf *receipt)
{
    struct buf text = {0};
    struct error error;
    buf_add(&text, buf_span(&call->said));
    buf_add(&text, buf_span(&call->list.pending));
    buf_add(&text, buf_span(&call->warnings));
    buf_add_text(&text, text.len ? "" : "There are none.\n");
    if (answers_add(call->run->config.state_dir, command, buf_span(&text), call->key, &error)) {
        buf_add_text(receipt, "done; the answer is in " ANSWERS_GROUP);
    } else {
        log_failure(client->service->log, &error);
        buf_printf(receipt, "done, but its answer is lost: %s", error.text);
    }
    buf_free(&text);
}

bool local_post_command(const struct client *client, const struct decoded *head,
                        struct buf *receipt, struct error *error)
{
    if (head->control.data || head->supersedes.data)
        return error_set(error, EX_DATAERR,
                         "nothing in " ANSWERS_GROUP " can be cancelled or edited");
    struct span command = text_trim(buf_span(&head->subject)), rest = command;
    const struct action *action = find_action(&rest, error);
    if (!action)
        return false;
    /* The configuration is only lent.  Warnings may quote the command, and stay out of the log. */
    struct invocation run = {.log = {client->service->log->program, LOG_LEVEL_ERROR},
                             .config = *client->service->config,
                             .args = mem_alloc(1, sizeof(char *))};
    struct action_call call = {&run, .from_reader = true, .key = client->reading_key};
    bool done = read_arguments(&call, &run, action, rest, head, error) &&
                check_public(&call, error) && action_run(action, &call, error);
    if (done)
        answer(client, &call, command, receipt);
    else if (error->status == EX_USAGE)
        error->status = EX_DATAERR;
    action_call_free(&call);
    for (size_t i = 0; i < run.arg_count; i++)
        free(run.args[i]);
    free(run.args);
    return done;
}

#include "ctl/manage.h"

#include "base/commands.h"
#include "ctl/ctl.h"
#include "draft/draft.h"
#include "identity/identity.h"
#include "manage/fields.h"

static const struct manage_verb {
    const char *verb, *arguments;
    manage_action *run;
    size_t min_args, max_args;
    const char *summary;
} actions[] = {
    {"new", "NAME [FIELD=VALUE...]", manage_new, 1, SIZE_MAX, "start a group"},
    {"set", "GROUP FIELD=VALUE...", manage_set, 2, SIZE_MAX, "change its manifest"},
    {"remove", "GROUP [REASON] --yes", manage_remove, 1, SIZE_MAX, "end it for good"},
    {"ban", "GROUP WHO [REASON]", manage_ban, 2, SIZE_MAX, "keep a key from posting"},
    {"unban", "GROUP WHO", manage_ban, 2, SIZE_MAX, "let it post again"},
    {"invite", "GROUP WHO [NOTE]", manage_member, 2, SIZE_MAX, "let it into a closed group"},
    {"expel", "GROUP WHO [REASON]", manage_member, 2, SIZE_MAX, "give the others a new key"},
    {"pin", "ID... [NOTE]", manage_mark, 1, SIZE_MAX, "keep a post on top"},
    {"unpin", "ID... [NOTE]", manage_mark, 1, SIZE_MAX, "undo that"},
    {"close", "ID... [NOTE]", manage_mark, 1, SIZE_MAX, "end the replies in its thread"},
    {"reopen", "ID... [NOTE]", manage_mark, 1, SIZE_MAX, "undo that"},
    {"cancel", "ID... [NOTE]", manage_mark, 1, SIZE_MAX, "withdraw a post"},
    {"clear", "GROUP WHO [NOTE] --yes", manage_clear, 2, SIZE_MAX,
     "cancel all of a key's posts there"},
    {"queue", "", manage_list_queue, 0, 0, "list the submissions that wait"},
    {"approve", "ID... [NOTE]", manage_decide, 1, SIZE_MAX, "let one appear"},
    {"reject", "ID... [REASON]", manage_decide, 1, SIZE_MAX, "turn one down"},
};

bool manage_queue_draft(struct manage *manage, const struct draft_kind *kind, const char *what,
                        struct error *error)
{
    struct draft_receipt receipt;
    if (!draft_queue(&manage->run->config, kind, buf_span(&manage->draft), &receipt, error))
        return false;
    buf_free(&manage->draft);
    if (!manage->queued++)
        manage->number = receipt.number;
    /* The receipt starts with the kind's label, for which we have a better word. */
    struct span rest = span_of(receipt.text);
    span_eat(&rest, kind->label);
    if (strcmp(manage->verb, "new") == 0)
        log_notice(&manage->run->log, "%s%.*s", what, SPAN_ARG(rest));
    else if (!manage->run->json)
        output_say(manage->run, "%s%.*s", what, SPAN_ARG(rest));
    return true;
}

bool manage_add_note(struct buf *out, char **words, const char *newline, struct error *error)
{
    struct buf typed = {0};
    for (; *words; words++)
        buf_printf(&typed, "%s ", *words);
    bool added = fields_add_text(out, buf_span(&typed), newline, "the note", error);
    buf_free(&typed);
    return added;
}

bool manage_require_private(const struct manage *manage, const char *what, struct error *error)
{
    struct reading_state reader;
    return reading_key_state(manage->run->config.state_dir, &reader, error) &&
           (reading_key_require(&reader, error) ||
            error_wrap(error, "%s needs private mail", what));
}

static bool find_user(struct manage *manage, struct error *error)
{
    enum identity_status status =
        identity_public(manage->run->config.state_dir, IDENTITY_AUTHOR, &manage->user, error);
    if (status != IDENTITY_FOUND && status != IDENTITY_FAILED)
        error_set(error, EX_CONFIG, "you have no key yet; run: %s key new", commands_ctl());
    return status == IDENTITY_FOUND;
}

static bool act(struct invocation *run, struct error *error)
{
    struct manage *manage = run->context;
    const struct manage_verb *action = actions;
    size_t count = run->arg_count - 1;
    while (action < actions + COUNT_OF(actions) && strcmp(action->verb, run->args[0]) != 0)
        action++;
    if (action == actions + COUNT_OF(actions))
        return error_set(error, EX_USAGE,
                         "manage has no action \"%s\"; %s manage --help lists them", run->args[0],
                         commands_ctl());
    if (count < action->min_args || count > action->max_args)
        return error_set(error, EX_USAGE, "\"manage %s\" takes %s", action->verb,
                         *action->arguments ? action->arguments : "no argument");
    manage->run = run;
    manage->verb = action->verb;
    manage->object = run->args[1];
    manage->rest = run->args + (count ? 2 : 1);
    if (!find_user(manage, error) || !action->run(manage, error))
        return false;
    if (manage->run->json && manage->number)
        output_json(json_pack(
            "{sI ss so*}", "number", (json_int_t)manage->number, "group", manage->group.text,
            "queued", manage->queued > 1 ? json_integer((json_int_t)manage->queued) : NULL));
    return true;
}

int ctl_manage(int argc, char **argv)
{
    struct manage manage = {0};
    const struct option_row options[] = {
        {"yes", .flag = &manage.yes,
         .help = "remove a group, clear posts, or send an unknown field"},
        {0}};
    struct buf usage = {0}, help = {0};
    buf_add_text(&help, "Actions:\n");
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        /* The shells' completions read the verbs from the usage line. */
        buf_printf(&usage, "%s%s", actions[i].verb, i + 1 < COUNT_OF(actions) ? "|" : " ...");
        buf_printf(&help, "  %-7s %-22s %s\n", actions[i].verb, actions[i].arguments,
                   actions[i].summary);
    }
    buf_add_text(&help,
                 "\nFIELD is a manifest's, such as type (open, moderated, channel, closed or "
                 "chat),\ntitle, description, charter or moderators.\n" CTL_GROUP_HELP
                 "\n" CTL_WHO_HELP);
    const struct program program = {
        CTL_PROGRAM,      "manage",
        buf_text(&usage), "Runs your groups.  Each action is queued for the next push.",
        buf_text(&help),  options,
        .min_args = 1,    .max_args = SIZE_MAX,
        .has_json = true, .run = act};
    int status = options_run(&program, argc, argv, &manage);
    buf_free(&usage);
    buf_free(&help);
    buf_free(&manage.draft);
    return status;
}

#include "ctl/ctl.h"

#include "action/action.h"
#include "base/commands.h"
#include "config/value.h"

#include <string.h>

static int help(int argc, char **argv);

/* A row without a name is a heading in --help. */
static const struct ctl_command {
    const char *name, *summary;
    const struct program *program; /* or one of the next two */
    ctl_main *run;
    const struct action *action;
} commands[] = {
    {.summary = "Setting up and watching"},
    {"init", "write a commented configuration", .program = &ctl_init},
    {"status", "say whether the leaf is working", .run = ctl_status},
    {"nodes", "show the node list in use", .run = ctl_nodes},
    {"tls", "make a certificate for readers elsewhere", .program = &ctl_tls},
    {"help", "explain a command", .run = help},
    {.summary = "Choosing groups"},
    {"groups", "list the groups held", .run = ctl_groups},
    {"group", "describe one group", .program = &ctl_group},
    {"subscribe", "store a group, whatever \"keep\" says", .action = &action_subscribe},
    {"unsubscribe", "take a group out of the reader", .action = &action_unsubscribe},
    {.summary = "Reading"},
    {"list", "list the articles held", .program = &ctl_list},
    {"show", "print an article", .run = ctl_show},
    {"fetch", "have the next pull fetch an article's files", .action = &action_fetch},
    {"save", "write an article's files to a folder", .program = &ctl_save},
    {"search", "find articles by their words", .run = ctl_search},
    {"maildir", "keep Maildirs for notmuch and the like", .run = ctl_maildir},
    {"archive", "keep an article past expiry", .action = &action_archive},
    {"unarchive", "let it expire again", .action = &action_unarchive},
    {.summary = "Looking for a missing article"},
    {"why", "say what has happened to an article", .program = &ctl_why},
    {"refused", "list the refused articles", .program = &ctl_refused},
    {"deferred", "list the articles that wait for something", .program = &ctl_deferred},
    {.summary = "People and spam"},
    {"whois", "say what is known of a key", .run = ctl_whois},
    {"contact", "give keys names of your own", .action = &action_contact},
    {"ignore", "hide a key or a thread in every reader", .action = &action_ignore},
    {"unignore", "show it again", .action = &action_unignore},
    {"issuers", "choose whose spam reports and labels count", .action = &action_issuers},
    {"report", "publish a spam report of your own", .action = &action_report},
    {"unreport", "withdraw it", .action = &action_unreport},
    {.summary = "Following and being followed"},
    {"follow", "gather a person or a group in local.timeline", .action = &action_follow},
    {"unfollow", "take it out again", .action = &action_unfollow},
    {"feed", "start your own feed", .program = &ctl_feed},
    {"profile", "publish or withdraw your profile", .program = &ctl_profile},
    {"share", "pass a post on to your followers", .action = &action_share},
    {.summary = "Writing"},
    {"key", "make, show, import or export a key", .run = ctl_key},
    {"name", "claim, release or list your certified names", .program = &ctl_name},
    {"ripen", "do the work that lets a key post", .run = ctl_ripen},
    {"post", "queue a draft for the next push", .run = ctl_post},
    {"queue", "list, show, edit, retry or drop drafts", .program = &ctl_queue},
    {"allow", "let through what a guard has stopped", .action = &action_allow},
    {"disallow", "have it stopped again", .action = &action_disallow},
    {.summary = "Private mail, and groups of your own"},
    {"private", "look after private mail and closed groups", .program = &ctl_private},
    {"sendmail", "queue a private message, for a newsreader", .run = ctl_sendmail},
    {"manage", "start and run groups of your own", .run = ctl_manage},
    {.summary = "Care of the spool"},
    {"check", "look for damage in the spool", .program = &ctl_check},
    {"recover", "rebuild a damaged spool", .program = &ctl_recover},
    {"expire", "remove old articles now", .run = ctl_expire},
    {"backup", "copy the whole state to a new folder", .program = &ctl_backup},
    {"export", "write all articles as an rnews batch", .program = &ctl_export},
    {"import", "take in an rnews batch", .run = ctl_import},
};

/* The command that typed begins, or that is at most two slips of the hand away; else NULL. */
static const char *nearest_command(const char *typed)
{
    const char *nearest = NULL;
    size_t least = 3;
    for (const struct ctl_command *row = commands; row < commands + COUNT_OF(commands); row++) {
        if (!row->name)
            continue;
        size_t distance = value_distance(span_of(typed), row->name);
        if (distance > 2 && strlen(typed) > 2 && span_starts(span_of(row->name), typed))
            distance = 2;
        if (distance < least) {
            least = distance;
            nearest = row->name;
        }
    }
    return nearest;
}

static bool refuse_command(struct invocation *run, struct error *error)
{
    const char *unknown = *(const char **)run->context, *nearest = nearest_command(unknown);
    return nearest ? error_set(error, EX_USAGE, "there is no command \"%s\"; did you mean \"%s\"?",
                               unknown, nearest)
                   : error_set(error, EX_USAGE, "there is no command \"%s\"; %s --help lists them",
                               unknown, commands_ctl());
}

/* Answers --help and --version, and complains of anything else. */
static int without_command(int argc, char **argv, const char *unknown)
{
    struct buf list = {0};
    for (const struct ctl_command *row = commands; row < commands + COUNT_OF(commands); row++)
        if (row->name)
            buf_printf(&list, "  %-11s %s\n", row->name, row->summary);
        else
            buf_printf(&list, "%s%s:\n", list.len ? "\n" : "", row->summary);
    buf_printf(&list, "\n\"%s help COMMAND\" gives a command's arguments and options.",
               commands_ctl());
    const struct program program = {CTL_PROGRAM,
                                    .arguments = "COMMAND [ARGUMENT...]",
                                    .summary = "Looks after a leaf: its spool, outbox and keys.",
                                    .epilogue = buf_text(&list),
                                    .min_args = 1,
                                    .max_args = SIZE_MAX,
                                    .skips_config = true,
                                    .run = refuse_command};
    int status = options_run(&program, argc, argv, &unknown);
    buf_free(&list);
    return status;
}

static const struct ctl_command *command_named(const char *name)
{
    for (const struct ctl_command *row = commands; row < commands + COUNT_OF(commands); row++)
        if (name && row->name && strcmp(name, row->name) == 0)
            return row;
    return NULL;
}

static int run_command(const struct ctl_command *command, int argc, char **argv)
{
    if (command->program)
        return options_run(command->program, argc, argv, NULL);
    return command->run ? command->run(argc, argv) : ctl_run_action(command->action, argc, argv);
}

static int help(int argc, char **argv)
{
    int at = 1;
    while (argv[at] != options_command(argc, argv))
        at++;
    const char *topic = options_command(argc - at, argv + at);
    const struct ctl_command *command = command_named(topic);
    char option[] = "--help", *words[] = {argv[0], option, NULL};
    if (topic && !command)
        return without_command(argc, argv, topic);
    return command && command->run != help ? run_command(command, 2, words)
                                           : without_command(2, words, "");
}

/* Mail programs want the path of a program, so a link named sendmail stands for that command. */
static int run_as_sendmail(int argc, char **argv)
{
    char **words = mem_alloc((size_t)argc + 2, sizeof *words), command[] = "sendmail";
    memcpy(words + 1, argv, (size_t)argc * sizeof *words);
    words[0] = argv[0];
    words[1] = command;
    int status = ctl_sendmail(argc + 1, words);
    free(words);
    return status;
}

int main(int argc, char **argv)
{
    if (argc && span_ends(span_of(argv[0]), "sendmail"))
        return run_as_sendmail(argc, argv);
    const char *name = options_command(argc, argv);
    const struct ctl_command *command = command_named(name);
    return command ? run_command(command, argc, argv)
                   : without_command(argc, argv, name ? name : "");
}

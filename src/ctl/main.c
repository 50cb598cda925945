#include "ctl/ctl.h"

#include "action/action.h"
#include "base/commands.h"
#include "config/value.h"

#include <string.h>

static int help(int argc, char **argv);

/* A row without a name is a heading in --help. */
static const struct ctl_command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
    const struct action *action; /* in place of run */
} commands[] = {
    {.summary = "Setting up and watching"},
    {"init", ctl_init, .summary = "write a commented configuration"},
    {"status", ctl_status, .summary = "say whether the leaf is working"},
    {"nodes", ctl_nodes, .summary = "show the node list in use"},
    {"tls", ctl_tls, .summary = "make a certificate for readers elsewhere"},
    {"help", help, .summary = "explain a command"},
    {.summary = "Choosing groups"},
    {"groups", ctl_groups, .summary = "list the groups held"},
    {"group", ctl_group, .summary = "describe one group"},
    {"subscribe", NULL, "store a group, whatever \"keep\" says", &action_subscribe},
    {"unsubscribe", NULL, "take a group out of the reader", &action_unsubscribe},
    {.summary = "Reading"},
    {"list", ctl_list, .summary = "list the articles held"},
    {"show", ctl_show, .summary = "print an article"},
    {"fetch", NULL, "have the next pull fetch an article's files", &action_fetch},
    {"save", ctl_save, .summary = "write an article's files to a folder"},
    {"search", ctl_search, .summary = "find articles by their words"},
    {"maildir", ctl_maildir, .summary = "keep Maildirs for notmuch and the like"},
    {"archive", NULL, "keep an article past expiry", &action_archive},
    {"unarchive", NULL, "let it expire again", &action_unarchive},
    {.summary = "Looking for a missing article"},
    {"why", ctl_why, .summary = "say what has happened to an article"},
    {"refused", ctl_refused, .summary = "list the refused articles"},
    {"deferred", ctl_deferred, .summary = "list the articles that wait for something"},
    {.summary = "People and spam"},
    {"whois", ctl_whois, .summary = "say what is known of a key"},
    {"contact", NULL, "give keys names of your own", &action_contact},
    {"ignore", NULL, "hide a key or a thread in every reader", &action_ignore},
    {"unignore", NULL, "show it again", &action_unignore},
    {"issuers", NULL, "choose whose spam reports and labels count", &action_issuers},
    {"report", NULL, "publish a spam report of your own", &action_report},
    {"unreport", NULL, "withdraw it", &action_unreport},
    {.summary = "Following and being followed"},
    {"follow", NULL, "gather a person or a group in local.timeline", &action_follow},
    {"unfollow", NULL, "take it out again", &action_unfollow},
    {"feed", ctl_feed, .summary = "start your own feed"},
    {"profile", ctl_profile, .summary = "publish or withdraw your profile"},
    {"share", NULL, "pass a post on to your followers", &action_share},
    {.summary = "Writing"},
    {"key", ctl_key, .summary = "make, show, import or export a key"},
    {"name", ctl_name, .summary = "claim, release or list your certified names"},
    {"ripen", ctl_ripen, .summary = "do the work that lets a key post"},
    {"post", ctl_post, .summary = "queue a draft for the next push"},
    {"queue", ctl_queue, .summary = "list, show, edit, retry or drop drafts"},
    {"allow", NULL, "let through what a guard has stopped", &action_allow},
    {"disallow", NULL, "have it stopped again", &action_disallow},
    {.summary = "Private mail, and groups of your own"},
    {"private", ctl_private, .summary = "look after private mail and closed groups"},
    {"sendmail", ctl_sendmail, .summary = "queue a private message, for a newsreader"},
    {"manage", ctl_manage, .summary = "start and run groups of your own"},
    {.summary = "Care of the spool"},
    {"check", ctl_check, .summary = "look for damage in the spool"},
    {"recover", ctl_recover, .summary = "rebuild a damaged spool"},
    {"expire", ctl_expire, .summary = "remove old articles now"},
    {"backup", ctl_backup, .summary = "copy the whole state to a new folder"},
    {"export", ctl_export, .summary = "write all articles as an rnews batch"},
    {"import", ctl_import, .summary = "take in an rnews batch"},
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
                                    .skips_config = true};
    struct invocation run;
    bool started = options_start(&program, argc, argv, &run);
    buf_free(&list);
    if (!started)
        return run.status;
    if (nearest_command(unknown))
        log_error(&run.log, "there is no command \"%s\"; did you mean \"%s\"?", unknown,
                  nearest_command(unknown));
    else
        log_error(&run.log, "there is no command \"%s\"; %s --help lists them", unknown,
                  commands_ctl());
    return options_finish(&run, EX_USAGE);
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

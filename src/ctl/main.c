#include "ctl/ctl.h"

#include "action/action.h"
#include "base/buf.h"

#include <string.h>

static const struct ctl_command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
    const struct action *action; /* in place of run */
} commands[] = {
    {"init", ctl_init, .summary = "write a commented configuration"},
    {"status", ctl_status, .summary = "say whether the leaf is working"},
    {"nodes", ctl_nodes, .summary = "show the node list in use"},
    {"groups", ctl_groups, .summary = "list the groups held"},
    {"group", ctl_group, .summary = "describe one group"},
    {"subscribe", NULL, "store a group, whatever \"keep\" says", &action_subscribe},
    {"unsubscribe", NULL, "take a group out of the reader", &action_unsubscribe},
    {"list", ctl_list, .summary = "list the articles held"},
    {"show", ctl_show, .summary = "print an article"},
    {"save", ctl_save, .summary = "write an article's files to a folder"},
    {"search", ctl_search, .summary = "find articles by their words"},
    {"maildir", ctl_maildir, .summary = "keep Maildirs for notmuch and the like"},
    {"archive", NULL, "keep an article past expiry", &action_archive},
    {"unarchive", NULL, "let it expire again", &action_unarchive},
    {"why", ctl_why, .summary = "say what has happened to an article"},
    {"refused", ctl_refused, .summary = "list the refused articles"},
    {"deferred", ctl_deferred, .summary = "list the articles that wait for something"},
    {"whois", ctl_whois, .summary = "say what is known of a key"},
    {"ignore", NULL, "hide a key or a thread in every reader", &action_ignore},
    {"unignore", NULL, "show it again", &action_unignore},
    {"issuers", NULL, "choose whose spam reports and labels count", &action_issuers},
    {"report", NULL, "publish a spam report of your own", &action_report},
    {"unreport", NULL, "withdraw it", &action_unreport},
    {"contact", NULL, "give keys names of your own", &action_contact},
    {"key", ctl_key, .summary = "make, show, import or export a key"},
    {"ripen", ctl_ripen, .summary = "do the work that lets a key post"},
    {"post", ctl_post, .summary = "queue a draft for unseen-push"},
    {"queue", ctl_queue, .summary = "list, show, edit, retry or drop drafts"},
    {"allow", NULL, "let through what a guard has stopped", &action_allow},
    {"disallow", NULL, "have it stopped again", &action_disallow},
    {"private", ctl_private, .summary = "look after private mail and closed groups"},
    {"tls", ctl_tls, .summary = "make a certificate for readers elsewhere"},
    {"sendmail", ctl_sendmail, .summary = "queue a private message, for a newsreader"},
    {"manage", ctl_manage, .summary = "start and run groups of your own"},
    {"check", ctl_check, .summary = "look for damage in the spool"},
    {"expire", ctl_expire, .summary = "remove old articles now"},
    {"backup", ctl_backup, .summary = "copy the whole state to a new folder"},
    {"export", ctl_export, .summary = "write all articles as an rnews batch"},
    {"import", ctl_import, .summary = "take in an rnews batch"},
};

/* Answers --help and --version, and complains of anything else. */
static int without_command(int argc, char **argv, const char *unknown)
{
    struct buf list = {0};
    buf_add_text(&list, "Commands, each with its own --help:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        buf_printf(&list, "\n  %-11s %s", commands[i].name, commands[i].summary);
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
    log_error(&run.log, "there is no command \"%s\"; " CTL_PROGRAM " --help lists them", unknown);
    return options_finish(&run, EX_USAGE);
}

int main(int argc, char **argv)
{
    const char *name = options_command(argc, argv);
    for (size_t i = 0; name && i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run ? commands[i].run(argc, argv)
                                   : ctl_run_action(commands[i].action, argc, argv);
    return without_command(argc, argv, name ? name : "");
}

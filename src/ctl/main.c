#include "ctl/ctl.h"

#include "base/buf.h"

#include <string.h>

static const struct ctl_command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"init", ctl_init, "write a commented configuration"},
    {"status", ctl_status, "say whether the leaf is working"},
    {"nodes", ctl_nodes, "show the node list in use"},
    {"groups", ctl_groups, "list the groups held"},
    {"group", ctl_group, "describe one group"},
    {"subscribe", ctl_subscribe, "store a group, whatever \"keep\" says"},
    {"unsubscribe", ctl_unsubscribe, "take a group out of the reader"},
    {"list", ctl_list, "list the articles held"},
    {"show", ctl_show, "print an article"},
    {"save", ctl_save, "write an article's files to a folder"},
    {"search", ctl_search, "find articles by their words"},
    {"maildir", ctl_maildir, "keep Maildirs for notmuch and the like"},
    {"archive", ctl_archive, "keep an article past expiry"},
    {"unarchive", ctl_unarchive, "let it expire again"},
    {"why", ctl_why, "say what has happened to an article"},
    {"refused", ctl_refused, "list the refused articles"},
    {"deferred", ctl_deferred, "list the articles that wait for something"},
    {"whois", ctl_whois, "say what is known of a key"},
    {"ignore", ctl_ignore, "hide a key or a thread in every reader"},
    {"unignore", ctl_unignore, "show it again"},
    {"contact", ctl_contact, "give keys names of your own"},
    {"key", ctl_key, "make, show, import or export a key"},
    {"ripen", ctl_ripen, "do the work that lets a key post"},
    {"post", ctl_post, "queue a draft for unseen-push"},
    {"queue", ctl_queue, "list, show, edit, retry or drop drafts"},
    {"private", ctl_private, "look after private mail and closed groups"},
    {"sendmail", ctl_sendmail, "queue a private message, for a newsreader"},
    {"manage", ctl_manage, "start and run groups of your own"},
    {"check", ctl_check, "look for damage in the spool"},
    {"expire", ctl_expire, "remove old articles now"},
    {"backup", ctl_backup, "copy the whole state to a new folder"},
    {"export", ctl_export, "write all articles as an rnews batch"},
    {"import", ctl_import, "take in an rnews batch"},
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
            return commands[i].run(argc, argv);
    return without_command(argc, argv, name ? name : "");
}

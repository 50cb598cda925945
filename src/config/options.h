/* The command line and start-up that all our programs share:
 *
 *     static bool push(struct invocation *run, struct error *error) { ... }
 *
 *     bool dry = false;
 *     const struct option_row rows[] = {{"dry-run", .flag = &dry, .help = "send nothing"}, {0}};
 *     const struct program program = {"unseen-push", .options = rows, .run = push};
 *     return options_run(&program, argc, argv, &dry);
 */
#ifndef UNSEEN_CONFIG_OPTIONS_H
#define UNSEEN_CONFIG_OPTIONS_H

#include "config/config.h"

/* One option.  Set one of flag, text, list and number; it is left alone unless the option is given.
 */
struct option_row {
    const char *name;     /* without the dashes */
    const char *argument; /* what --help calls its value */
    const char *help;
    bool *flag;
    const char **text;
    const char **list; /* for one that may be given up to max times: max + 1 places, all NULL */
    int64_t *number;
    int64_t min, max; /* of the number; a max of 0 is no limit */
    char letter;      /* its short form, if any */
};

struct invocation;

struct program {
    const char *name;
    const char *command;              /* the subcommand, if any, which is left out of the args */
    const char *arguments;            /* as --help shows them: "[PEER...]" */
    const char *summary;              /* for --help, before the options */
    const char *epilogue;             /* for --help, after them */
    const struct option_row *options; /* ends with a zeroed row; may be NULL */
    size_t min_args, max_args;
    const char *ignored_letters; /* short options that do nothing, as getopt(3) writes them */
    bool skips_config;           /* the file is located but not read */
    bool has_json;               /* it takes --json */

    /* Does the work.  A failure is reported, and its status is the program's. */
    bool (*run)(struct invocation *run, struct error *error);
};

struct invocation {
    struct log log;
    struct config config;
    char **args; /* what is not an option, and then NULL */
    size_t arg_count;
    bool json;
    void *context; /* as given to options_run */
    int status;    /* to exit with, unless the program's run fails; it starts as EX_OK */
};

/* Prepares the process (libsodium, signals, umask), reads the command line, in which options may
 * stand anywhere, and loads the configuration.  Then it calls program->run, unless --help,
 * --version or a failure has ended things, and flushes standard output.  Returns the status to exit
 * with. */
int options_run(const struct program *program, int argc, char **argv, void *context);

/* The first word that is not an option or the value of a common one, or NULL: the subcommand, by
 * which the caller chooses what to give options_run. */
const char *options_command(int argc, char **argv);

#endif

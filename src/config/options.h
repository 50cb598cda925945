/* The command line and start-up that all our programs share:
 *
 *     bool json = false;
 *     const struct option_row rows[] = {{"json", .flag = &json, .help = "print JSON"}, {0}};
 *     const struct program program = {"unseen-push", .summary = "Sends drafts.", .options = rows};
 *     struct invocation run;
 *     if (!options_start(&program, argc, argv, &run))
 *         return run.status;
 *     return options_finish(&run, push(&run.config, &run.log, json));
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
};

struct invocation {
    struct log log;
    struct config config;
    char **args; /* what is not an option, and then NULL */
    size_t arg_count;
    int status; /* to exit with if options_start returned false */
};

/* Prepares the process (libsodium, signals, umask), reads the command line, in which options may
 * stand anywhere, and loads the configuration.  False if the program should exit with run->status:
 * after --help or --version, or a failure, which has been reported.  Nothing is then left to free.
 */
bool options_start(const struct program *program, int argc, char **argv, struct invocation *run);

/* Flushes standard output, frees run, and returns the status to exit with. */
int options_finish(struct invocation *run, int status);

/* The first word that is not an option or the value of a common one, or NULL: the subcommand, by
 * which the caller chooses what to give options_start. */
const char *options_command(int argc, char **argv);

#endif

#include "config/options.h"

#include "base/caller.h"
#include "base/commands.h"
#include "config/value.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* What getopt_long returns for a word that is no option, and for the first row's long name. */
enum { ARGUMENT = 1, FIRST_ROW = 256 };

/* A program's own options and the common ones, in the forms that getopt_long wants. */
struct option_table {
    struct option_row *rows;
    size_t count;
    struct option *names;
    struct buf letters;
    const char *config, *state_dir;
    bool json, quiet, verbose, help, version;
};

static size_t count_rows(const struct option_row *rows)
{
    size_t count = 0;
    while (rows && rows[count].name)
        count++;
    return count;
}

static void table_init(struct option_table *table, const struct option_row *own, bool has_json)
{
    *table = (struct option_table){0};
    const struct option_row shared[] = {
        {"json", .help = "print JSON", .flag = &table->json},
        {"config", "FILE", "read this configuration", .text = &table->config, .letter = 'c'},
        {"state-dir", "DIR", "use this state folder", .text = &table->state_dir, .letter = 'd'},
        {"quiet", .help = "report only errors", .flag = &table->quiet, .letter = 'q'},
        {"verbose", .help = "report each step", .flag = &table->verbose, .letter = 'v'},
        {"help", .help = "show this help", .flag = &table->help, .letter = 'h'},
        {"version", .help = "show the version", .flag = &table->version},
    };
    const struct option_row *common = has_json ? shared : shared + 1;
    size_t own_count = count_rows(own);
    table->count = own_count + (size_t)(shared + COUNT_OF(shared) - common);
    table->rows = mem_alloc(table->count, sizeof *table->rows);
    table->names = mem_alloc(table->count + 1, sizeof *table->names);
    /* Arguments come back in order whatever POSIXLY_CORRECT says, and we word the complaints. */
    buf_add_text(&table->letters, "-:");
    for (size_t i = 0; i < table->count; i++) {
        const struct option_row *row = i < own_count ? &own[i] : &common[i - own_count];
        table->rows[i] = *row;
        table->names[i] = (struct option){row->name, row->flag ? no_argument : required_argument,
                                          NULL, FIRST_ROW + (int)i};
        if (row->letter)
            buf_printf(&table->letters, "%c%s", row->letter, row->flag ? "" : ":");
    }
    optind = 0;
}

static void table_free(struct option_table *table)
{
    free(table->rows);
    free(table->names);
    buf_free(&table->letters);
}

static int next_option(const struct option_table *table, int argc, char **argv)
{
    return getopt_long(argc, argv, buf_text(&table->letters), table->names, NULL);
}

static bool find_row(const struct option_table *table, int code, struct option_row *row)
{
    for (size_t i = 0; code && i < table->count; i++) {
        *row = table->rows[i];
        if (code == FIRST_ROW + (int)i || code == row->letter)
            return true;
    }
    return false;
}

static bool add_to_list(const struct option_row *row, const char *value, struct error *error)
{
    int64_t count = 0;
    while (row->list[count])
        count++;
    if (count == row->max)
        return error_set(error, EX_USAGE, "--%s may be given at most %" PRId64 " times", row->name,
                         row->max);
    row->list[count] = value;
    return true;
}

static bool set_option(const struct option_row *row, const char *value, struct error *error)
{
    uint64_t number;
    int64_t max = row->max ? row->max : INT64_MAX;
    if (row->flag)
        *row->flag = true;
    else if (row->list)
        return add_to_list(row, value, error);
    else if (row->text)
        *row->text = value;
    else if (span_to_number(span_of(value), (uint64_t)max, &number) && (int64_t)number >= row->min)
        *row->number = (int64_t)number;
    else if (row->max)
        return error_set(error, EX_USAGE,
                         "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                         row->name, row->min, max, value);
    else
        return error_set(error, EX_USAGE,
                         "--%s takes a whole number from %" PRId64 " up, not \"%s\"", row->name,
                         row->min, value);
    return true;
}

/* Says what getopt_long disliked about word. */
static bool refuse_option(const struct option_table *table, const char *word, struct error *error)
{
    struct option_row row;
    if (find_row(table, optopt, &row))
        return error_set(error, EX_USAGE, "--%s %s value", row.name,
                         row.flag ? "takes no" : "needs a");
    if (optopt && optopt != ':' && strchr(buf_text(&table->letters), optopt))
        return error_set(error, EX_USAGE, "-%c needs a value", optopt);
    if (optopt)
        return error_set(error, EX_USAGE, "unknown option -%c", optopt);
    struct span name = span_skip(span_make(word, strcspn(word, "=")), 2);
    for (size_t i = 0; i < table->count; i++)
        if (value_distance(name, table->rows[i].name) <= 2)
            return error_set(error, EX_USAGE, "unknown option --%.*s (did you mean --%s?)",
                             SPAN_ARG(name), table->rows[i].name);
    return error_set(error, EX_USAGE, "unknown option --%.*s", SPAN_ARG(name));
}

static bool read_words(const struct option_table *table, int argc, char **argv,
                       struct invocation *run, struct error *error)
{
    run->args = mem_alloc((size_t)argc + 1, sizeof *run->args);
    for (int code; (code = next_option(table, argc, argv)) != -1;) {
        struct option_row row;
        if (code == ARGUMENT)
            run->args[run->arg_count++] = optarg;
        else if (code == '?' || code == ':')
            return refuse_option(table, argv[optind - 1], error);
        else if (find_row(table, code, &row) && !set_option(&row, optarg, error))
            return false;
    }
    while (optind < argc)
        run->args[run->arg_count++] = argv[optind++];
    return true;
}

static bool check_arguments(const struct program *program, struct invocation *run,
                            struct error *error)
{
    if (program->command && run->arg_count)
        memmove(run->args, run->args + 1, run->arg_count-- * sizeof *run->args);
    if (run->arg_count > program->max_args)
        return error_set(error, EX_USAGE, "unexpected argument \"%s\"",
                         run->args[program->max_args]);
    return run->arg_count >= program->min_args ||
           error_set(error, EX_USAGE, "expected %s", program->arguments);
}

static void print_help(const struct program *program, const char *title,
                       const struct option_table *table)
{
    printf("Usage: %s [OPTION...]%s%s\n", title, program->arguments ? " " : "",
           program->arguments ? program->arguments : "");
    if (program->summary)
        puts(program->summary);
    puts("\nOptions:");
    for (const struct option_row *row = table->rows; row < table->rows + table->count; row++) {
        char *form = mem_printf("%s %s", row->name, row->argument ? row->argument : "");
        if (row->letter)
            printf("  -%c, --%-18s %s\n", row->letter, form, row->help);
        else
            printf("      --%-18s %s\n", form, row->help);
        free(form);
    }
    if (program->epilogue)
        printf("\n%s\n", program->epilogue);
}

/* False if that is all there is to do. */
static bool read_command_line(const struct program *program, const struct option_table *table,
                              int argc, char **argv, struct invocation *run)
{
    char *title = mem_printf("%s%s%s", commands_name(program->name), program->command ? " " : "",
                             program->command ? program->command : "");
    struct error error;
    bool understood = read_words(table, argc, argv, run, &error);
    if (table->help) {
        print_help(program, title, table);
    } else if (table->version) {
        printf("%s %s\n", program->name, PACKAGE_VERSION);
#ifdef RIPEN_LEVEL0_BITS
        printf("Built for benchmarks only, with RIPEN_LEVEL0_BITS=%d\n", RIPEN_LEVEL0_BITS);
#endif
    } else if (!understood || !check_arguments(program, run, &error)) {
        log_error(&run->log, "%s; see \"%s --help\"", error.text, title);
        run->status = EX_USAGE;
    }
    free(title);
    run->json = table->json;
    if (table->quiet || table->verbose)
        run->log.level = table->verbose ? LOG_LEVEL_DETAIL : LOG_LEVEL_ERROR;
    return !table->help && !table->version && run->status == EX_OK;
}

static bool prepare(const struct program *program, const struct option_table *table,
                    struct invocation *run, struct error *error)
{
    /* A closed pipe and a file size limit become errors of the write, which we report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    umask(077);
    if (!caller_start(error))
        return false;
    if (sodium_init() < 0)
        return error_set(error, EX_OSERR, "cannot start libsodium");
    bool found = program->skips_config ? config_locate(&run->config, table->config, error)
                                       : config_load(&run->config, table->config, &run->log, error);
    return found && config_locate_state(&run->config, table->state_dir, program->name, error);
}

int options_run(const struct program *program, int argc, char **argv, void *context)
{
    mem_start();
    struct invocation run = {.log = {program->name, LOG_LEVEL_NOTICE}, .context = context};
    config_init(&run.config);
    struct option_table table;
    table_init(&table, program->options, program->has_json);
    buf_add(&table.letters, span_of(program->ignored_letters));
    struct error error;
    if (read_command_line(program, &table, argc, argv, &run) &&
        !(prepare(program, &table, &run, &error) && program->run(&run, &error)))
        run.status = log_failure(&run.log, &error);
    table_free(&table);
    config_free(&run.config);
    free(run.args);
    return log_finish(&run.log, run.status);
}

const char *options_command(int argc, char **argv)
{
    struct option_table table;
    table_init(&table, NULL, false);
    int code;
    do
        code = next_option(&table, argc, argv);
    while (code != ARGUMENT && code != -1);
    table_free(&table);
    return code == ARGUMENT ? optarg : optind < argc ? argv[optind] : NULL;
}

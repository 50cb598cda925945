#include "ctl/status.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"
#include "ctl/ctl.h"
#include "ctl/output.h"
#include "identity/passphrase.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEFAULT_MAX_AGE_HOURS = 6 };

/* In the order of the screen. */
/* Without it, every newsreader is turned away. */
static void check_readers_password(struct status_report *report)
{
    const char *path = report->run->config.reader_password_file;
    struct secret password = {0};
    struct error problem;
    if (path && !passphrase_for_readers(&password, path, &problem))
        status_problem(report, &problem);
    secret_free(&password);
}

static void (*const parts[])(struct status_report *report) = {
    status_add_spool, status_add_files,   status_add_pulls,       status_add_outbox,
    status_add_key,   status_add_private, check_readers_password,
};

void status_problem(struct status_report *report, const struct error *problem)
{
    if (report->status == EX_OK || problem->status == EX_IOERR)
        report->status = problem->status;
    json_array_append_new(report->problems, json_clean_string(span_of(problem->text)));
    buf_add_text(&report->headline, "Problem: ");
    text_add_line(&report->headline, span_of(problem->text));
    buf_add_char(&report->headline, '\n');
}

void status_set(struct status_report *report, const char *name, json_t *value)
{
    json_object_set_new(report->object, name, value ? value : json_null());
}

void status_fail(struct status_report *report, const char *name, const struct error *error)
{
    status_problem(report, error);
    status_set(report, name, NULL);
}

void status_print_time(struct status_report *report, int64_t time)
{
    if (!time)
        buf_add_text(&report->screen, "never");
    else
        buf_printf(&report->screen, "%s UTC (%s %s)", clock_format_brief(time).text,
                   clock_format_duration(imaxabs(report->now - time)).text,
                   time <= report->now ? "ago" : "ahead of this clock");
}

static int print_status(struct invocation *run, int64_t max_age, bool json)
{
    struct status_report report = {.run = run,
                                   .now = clock_now(),
                                   .max_age = max_age,
                                   .object = json_object(),
                                   .peers = json_array(),
                                   .problems = json_array()};
    buf_add_text(&report.screen, "State    ");
    text_add_line(&report.screen, span_of(run->config.state_dir));
    buf_add_char(&report.screen, '\n');
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i](&report);

    json_t *all = json_pack(
        "{sb so so so}", "working", report.status == EX_OK, "problems", report.problems,
        "state_dir", json_clean_string(span_of(run->config.state_dir)), "peers", report.peers);
    json_object_update_new(all, report.object);
    if (json)
        output_json(json_incref(all));
    else if (run->log.level < LOG_LEVEL_NOTICE)
        output_span(buf_span(&report.headline));
    else
        printf("%s\n%s", report.headline.len ? buf_text(&report.headline) : "All is well.\n",
               buf_text(&report.screen));
    json_decref(all);
    buf_free(&report.screen);
    buf_free(&report.headline);
    return report.status;
}

int ctl_status(int argc, char **argv)
{
    bool json = false, check = false;
    int64_t hours = DEFAULT_MAX_AGE_HOURS;
    const struct option_row options[] = {
        {"check", .flag = &check, .help = "exit with another status than 0 if there is a problem"},
        {"max-age", "HOURS", "how long a pull or a draft may be wanting (default 6)",
         .number = &hours, .min = 1, .max = 365 * DAY / HOUR},
        OUTPUT_JSON_OPTION(&json),
        {0}};
    const struct program program = {
        CTL_PROGRAM, "status",
        .summary = "Says whether the leaf is working: its pulls, spool, outbox and key.",
        .options = options};
    struct invocation run;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    int status = print_status(&run, hours * HOUR, json);
    return options_finish(&run, check || status == EX_IOERR ? status : EX_OK);
}

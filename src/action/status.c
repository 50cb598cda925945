#include "action/status.h"

#include "action/action.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"
#include "identity/passphrase.h"

#include <inttypes.h>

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

/* In the order of the screen. */
static void (*const parts[])(struct status_report *report) = {
    status_add_spool, status_add_files, status_add_pulls,   status_add_outbox,
    status_add_key,   status_add_names, status_add_private, check_readers_password,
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

void status_gather(struct status_report *report)
{
    report->now = clock_now();
    report->object = json_object();
    report->peers = json_array();
    report->problems = json_array();
    buf_add_text(&report->screen, "State    ");
    text_add_line(&report->screen, span_of(report->run->config.state_dir));
    buf_add_char(&report->screen, '\n');
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i](report);
}

void status_add_text(struct buf *out, const struct status_report *report)
{
    buf_printf(out, "%s\n%s", report->headline.len ? buf_text(&report->headline) : "All is well.\n",
               buf_text(&report->screen));
}

void status_free(struct status_report *report)
{
    json_decref(report->object);
    json_decref(report->peers);
    json_decref(report->problems);
    buf_free(&report->screen);
    buf_free(&report->headline);
}

static bool say_status(struct action_call *call, struct error *error)
{
    (void)error;
    struct status_report report = {.run = call->run,
                                   .max_age = STATUS_MAX_AGE_HOURS * HOUR,
                                   .hides_private = action_hides_private(call)};
    status_gather(&report);
    status_add_text(&call->said, &report);
    status_free(&report);
    return true;
}

const struct action action_status = {
    .name = "status",
    .summary = "Says whether the leaf is working: its pulls, spool, outbox and key.",
    .run = say_status,
};

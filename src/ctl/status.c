#include "ctl/ctl.h"

#include "action/action.h"
#include "action/status.h"
#include "article/json.h"
#include "base/clock.h"
#include "ctl/output.h"

static json_t *whole_json(const struct status_report *report)
{
    json_t *all =
        json_pack("{sb sO so sO}", "working", report->status == EX_OK, "problems", report->problems,
                  "state_dir", json_clean_string(span_of(report->run->config.state_dir)), "peers",
                  report->peers);
    json_object_update(all, report->object);
    return all;
}

struct status_request {
    bool check;
    int64_t hours;
};

static bool print_status(struct invocation *run, struct error *error)
{
    (void)error; /* a failure is part of the report */
    const struct status_request *request = run->context;
    struct status_report report = {.run = run, .max_age = request->hours * HOUR};
    struct buf text = {0};
    status_gather(&report);
    status_add_text(&text, &report);
    if (run->json)
        output_json(whole_json(&report));
    else
        output_span(buf_span(run->log.level < LOG_LEVEL_NOTICE ? &report.headline : &text));
    buf_free(&text);
    status_free(&report);
    run->status = request->check || report.status == EX_IOERR ? report.status : EX_OK;
    return true;
}

int ctl_status(int argc, char **argv)
{
    struct status_request request = {.hours = STATUS_MAX_AGE_HOURS};
    const struct option_row options[] = {
        {"check", .flag = &request.check,
         .help = "exit with another status than 0 if there is a problem"},
        {"max-age", "HOURS", "how long a pull or a draft may be wanting (default 6)",
         .number = &request.hours, .min = 1, .max = 365 * DAY / HOUR},
        {0}};
    const struct program program = {
        CTL_PROGRAM,        "status",         .summary = action_status.summary,
        .options = options, .has_json = true, .run = print_status};
    return options_run(&program, argc, argv, &request);
}

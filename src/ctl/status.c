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

static int print_status(const struct invocation *run, int64_t max_age, bool json)
{
    struct status_report report = {.run = run, .max_age = max_age};
    struct buf text = {0};
    status_gather(&report);
    status_add_text(&text, &report);
    if (json)
        output_json(whole_json(&report));
    else
        output_span(buf_span(run->log.level < LOG_LEVEL_NOTICE ? &report.headline : &text));
    buf_free(&text);
    status_free(&report);
    return report.status;
}

int ctl_status(int argc, char **argv)
{
    bool json = false, check = false;
    int64_t hours = STATUS_MAX_AGE_HOURS;
    const struct option_row options[] = {
        {"check", .flag = &check, .help = "exit with another status than 0 if there is a problem"},
        {"max-age", "HOURS", "how long a pull or a draft may be wanting (default 6)",
         .number = &hours, .min = 1, .max = 365 * DAY / HOUR},
        OUTPUT_JSON_OPTION(&json),
        {0}};
    const struct program program = {CTL_PROGRAM, "status", .summary = action_status.summary,
                                    .options = options};
    struct invocation run;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    int status = print_status(&run, hours * HOUR, json);
    return options_finish(&run, check || status == EX_IOERR ? status : EX_OK);
}

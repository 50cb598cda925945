#include "ctl/ctl.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/plural.h"
#include "ctl/output.h"
#include "cursor/cursor.h"
#include "files/budget.h"
#include "ingest/expiry.h"
#include "peer/signed_list.h"

static int64_t time_of_peers(const struct invocation *run)
{
    struct cursor cursor = {0};
    struct error doubt;
    struct path path = path_make("%s/cursor", run->config.state_dir);
    if (!cursor_load(&cursor, path.text, &doubt))
        log_notice(&run->log, "%s", doubt.text);
    int64_t latest = cursor_latest(&cursor);
    cursor_free(&cursor);
    return latest;
}

static void go_by_peers(struct expiry *expiry, const struct invocation *run)
{
    expiry->no_later_than = time_of_peers(run);
    expiry->clock_trusted = expiry->no_later_than != 0;
    if (!expiry->clock_trusted)
        log_notice(&run->log, "no peer has stated the time, so nothing expires for its age; "
                              "--trust-clock goes by this machine's clock");
    else if (expiry->no_later_than < clock_now() - DAY)
        log_notice(&run->log,
                   "going by %s, the time that a peer last stated; --trust-clock goes by this "
                   "machine's clock",
                   clock_format_header(expiry->no_later_than).text);
}

bool ctl_widen_keep(struct config *config, struct policy *policy, struct error *error)
{
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    struct list_groups groups = signed_list_groups(spool, config->node_list_group);
    policy->keep = config_own(config, signed_list_widen(&groups, config->keep));
    return spool_close(spool, error);
}

static bool expire(struct invocation *run, struct error *error)
{
    const bool *trusts_clock = run->context;
    struct policy policy = policy_of(&run->config);
    struct expiry expiry = {run->config.state_dir, &policy, .clock_trusted = true,
                            .is_requested = true};
    if (!*trusts_clock)
        go_by_peers(&expiry, run);
    if (!ctl_widen_keep(&run->config, &policy, error) || !expiry_run(&expiry, error) ||
        !budget_sweep(&run->config, error))
        return false;
    output_say(run, "%s expired, %s given up", plural(expiry.articles, "article").text,
               plural(expiry.given_up, "deferred one").text);
    return true;
}

int ctl_expire(int argc, char **argv)
{
    bool trusts_clock = false;
    const struct option_row options[] = {
        {"trust-clock", .flag = &trusts_clock, .help = "go by this machine's clock"}, {0}};
    const struct program program = {
        CTL_PROGRAM, "expire",
        .summary =
            "Removes what is past its retention or no longer kept, as a pull does, and gives\n"
            "the room back. It goes by the time that peers last stated.",
        .options = options, .run = expire};
    return options_run(&program, argc, argv, &trusts_clock);
}

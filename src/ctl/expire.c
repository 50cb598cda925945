#include "ctl/ctl.h"

#include "base/plural.h"
#include "files/budget.h"
#include "ingest/expiry.h"

#include <inttypes.h>
#include <stdio.h>

int ctl_expire(int argc, char **argv)
{
    const struct program program = {
        CTL_PROGRAM, "expire",
        .summary = "Removes what is past its retention, by this machine's clock, as a pull does."};
    struct invocation run;
    struct error error;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    struct policy policy = policy_of(&run.config);
    struct expiry expiry = {run.config.state_dir, &policy, .clock_trusted = true};
    if (!expiry_run(&expiry, &error) || !budget_sweep(&run.config, &error))
        return options_finish(&run, log_failure(&run.log, &error));
    if (run.log.level >= LOG_LEVEL_NOTICE)
        printf("%s expired, %s given up\n", plural(expiry.articles, "article").text,
               plural(expiry.given_up, "deferred one").text);
    return options_finish(&run, EX_OK);
}

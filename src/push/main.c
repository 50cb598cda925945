#include "base/clock.h"
#include "config/options.h"
#include "push/push.h"

#include <sodium.h>

int main(int argc, char **argv)
{
    struct push_options options = {0};
    int64_t delay = 0;
    const struct option_row rows[] = {
        {"dry-run", .flag = &options.dry_run,
         .help = "say what would be sent, and connect nowhere"},
        {"json", .flag = &options.json, .help = "print the summary as JSON"},
        {"delay", "SECONDS", "first wait a random time up to this", .number = &delay, .max = DAY},
        {"min-age", "SECONDS", "hold back each post or letter until it is this old",
         .number = &options.min_age, .max = DAY},
        {0}};
    const struct program program = {
        "unseen-push", .summary = "Dates, signs and stamps the outbox, and sends it to one peer.",
        .options = rows};
    struct invocation run;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    if (delay)
        clock_sleep(randombytes_uniform((uint32_t)delay * 1000));
    return options_finish(&run, push_run(&run.config, &run.log, options));
}

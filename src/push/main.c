#include "base/clock.h"
#include "config/options.h"
#include "push/push.h"

#include <sodium.h>

struct push_request {
    struct push_options options;
    int64_t delay;
};

static bool push(struct invocation *run, struct error *error)
{
    (void)error; /* push_run reports its failures */
    const struct push_request *request = run->context;
    if (request->delay)
        clock_sleep(randombytes_uniform((uint32_t)request->delay * 1000));
    run->status = push_run(&run->config, &run->log, request->options);
    return true;
}

int main(int argc, char **argv)
{
    struct push_request request = {0};
    const struct option_row options[] = {
        {"dry-run", .flag = &request.options.dry_run,
         .help = "say what would be sent, and connect nowhere"},
        {"json", .flag = &request.options.json, .help = "print the summary as JSON"},
        {"delay", "SECONDS", "first wait a random time up to this", .number = &request.delay,
         .max = DAY},
        {"min-age", "SECONDS", "hold back each post or letter until it is this old",
         .number = &request.options.min_age, .max = DAY},
        {0}};
    const struct program program = {
        "unseen-push", .summary = "Dates, signs and stamps the outbox, and sends it to one peer.",
        .options = options, .run = push};
    return options_run(&program, argc, argv, &request);
}

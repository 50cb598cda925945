#include "config/options.h"
#include "push/push.h"

int main(int argc, char **argv)
{
    struct push_options options = {0};
    const struct option_row rows[] = {
        {"dry-run", .flag = &options.dry_run,
         .help = "say what would be sent, and connect nowhere"},
        {"json", .flag = &options.json, .help = "print the summary as JSON"},
        {0}};
    const struct program program = {
        "unseen-push", .summary = "Dates, signs and stamps the outbox, and sends it to one peer.",
        .options = rows};
    struct invocation run;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    return options_finish(&run, push_run(&run.config, &run.log, options));
}

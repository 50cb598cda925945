#include "ctl/ctl.h"

#include "action/selection.h"
#include "base/plural.h"
#include "catalog/mirror.h"
#include "ctl/output.h"
#include "ctl/reading.h"

static bool update(struct invocation *run, struct error *error)
{
    const bool *with_private = run->context;
    struct reading reading = {0};
    struct buf wildmat = {0};
    bool done =
        (*run->args[0] || error_set(error, EX_USAGE, "maildir needs the name of a folder")) &&
        selection_read_wildmat(run, run->arg_count > 1 ? run->args[1] : "*", SELECTION_REFUSE,
                               &wildmat, error) &&
        reading_start(&reading, run, *with_private, error);
    reading.catalog.style = &(struct style){.with_files = true};
    struct mirror mirror = {&reading.catalog, .wildmat = buf_span(&wildmat)};
    done = done && mirror_run(&mirror, run->args[0], error);
    if (done && run->json)
        output_json(json_pack("{sI sI}", "added", (json_int_t)mirror.added, "removed",
                              (json_int_t)mirror.removed));
    else if (done)
        output_say(run, "%s added, %" PRIu64 " removed", plural(mirror.added, "article").text,
                   mirror.removed);
    reading_end(&reading);
    buf_free(&wildmat);
    return done;
}

int ctl_maildir(int argc, char **argv)
{
    bool with_private = false;
    const struct option_row options[] = {READING_PRIVATE_OPTION(&with_private), {0}};
    const struct program program = {
        CTL_PROGRAM,
        "maildir",
        "DIR [WILDMAT]",
        "Brings a Maildir for each group up to date, for notmuch, mu, aerc and the like.",
        .options = options,
        .min_args = 1,
        .max_args = 2,
        .has_json = true,
        .run = update};
    return options_run(&program, argc, argv, &with_private);
}

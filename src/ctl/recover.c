#include "ctl/ctl.h"

#include "base/commands.h"
#include "base/lock.h"
#include "base/plural.h"
#include "ctl/output.h"
#include "review/review.h"
#include "spool/recovery.h"

#include <stdio.h>
#include <unistd.h>

static void print_json(const struct recovery *recovery)
{
    output_json(json_pack("{sI sI sI sI sI sb ss?}", "bad_pages", (json_int_t)recovery->bad_pages,
                          "articles", (json_int_t)recovery->articles, "lost_articles",
                          (json_int_t)recovery->lost, "letters", (json_int_t)recovery->letters,
                          "lost_letters", (json_int_t)recovery->lost_letters, "gaps",
                          recovery->has_gaps, "damaged", recovery->damaged));
}

static void print_text(const struct recovery *recovery)
{
    if (!recovery->has_spool) {
        puts("There is no spool yet, so there is nothing to recover.");
        return;
    }
    printf("Rebuilt the spool, with %s and %s.\n", plural(recovery->articles, "article").text,
           plural(recovery->letters, "letter").text);
    if (!recovery->damaged) {
        puts("Its tables had no damage.");
        return;
    }
    if (recovery->bad_pages)
        printf("%s could not be read.\n", plural(recovery->bad_pages, "page").text);
    if (recovery->lost)
        printf("%s lost; \"%s\" fetches again what the nodes still have.\n",
               plural_of(recovery->lost, "article was", "articles were").text, commands_pull());
    if (recovery->lost_letters)
        printf("%s lost.\n", plural_of(recovery->lost_letters, "letter was", "letters were").text);
    if (recovery->has_gaps)
        puts("A damaged table had no sound spare copy, so more may be missing.");
    else if (!recovery->lost)
        puts("Nothing was lost.");
    printf("The damaged spool is kept in %s; delete it once all is well.\n", recovery->damaged);
}

/* A pull that ran on would record in its cursor that the lost articles have been handled. */
static bool recover_between_pulls(const char *state_dir, struct recovery *recovery,
                                  struct error *error)
{
    int public_half = lock_run(state_dir, "cursor", error);
    int private_half = public_half < 0 ? -1 : lock_run(state_dir, "pull-private", error);
    bool done = private_half >= 0 && recovery_run(recovery, error);
    if (public_half >= 0)
        close(public_half);
    if (private_half >= 0)
        close(private_half);
    return done || (error->status == EX_TEMPFAIL && error_wrap(error, "cannot recover now"));
}

/* The review gives the user's own articles their spare copies, where those were lost. */
static bool recover(struct invocation *run, struct error *error)
{
    struct recovery recovery = {.state_dir = run->config.state_dir, .log = &run->log};
    uint64_t replies = 0;
    bool done = config_make_state_dir(&run->config, error) &&
                recover_between_pulls(run->config.state_dir, &recovery, error) &&
                (review_run(&run->config, &run->log, &replies, error) ||
                 error_wrap(error, "the spool is rebuilt, but"));
    if (done && run->json)
        print_json(&recovery);
    else if (done && run->log.level >= LOG_LEVEL_NOTICE)
        print_text(&recovery);
    free(recovery.damaged);
    return done;
}

const struct program ctl_recover = {
    CTL_PROGRAM, "recover",
    .summary = "Rebuilds a damaged spool from all that can still be read, and says what could\n"
               "not. Articles keep their numbers, and the damaged spool is kept.",
    .has_json = true, .run = recover};

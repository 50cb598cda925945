#include "ctl/ctl.h"

#include "choices/choices.h"
#include "ctl/output.h"
#include "ctl/selection.h"
#include "identity/identity.h"
#include "nntp/wildmat.h"
#include "spool/group_name.h"

struct subscribe_request {
    const struct invocation *run;
    bool subscribes;
    struct target {
        struct group_id id;
        bool is_known, was_kept;
    } * targets;
};

/* It is fetched apart from all groups, and a subscription could name it beside them. */
static bool check_not_own_inbox(const char *state_dir, struct span id, struct error *error)
{
    if (!group_id_named(id, "inbox"))
        return true;
    struct key user;
    enum identity_status status = identity_public(state_dir, IDENTITY_AUTHOR, &user, error);
    if (status == IDENTITY_FOUND && group_id_belongs_to(id, &user))
        return error_set(error, EX_DATAERR,
                         "that is your inbox; use unseen-ctl private on, or private off");
    return status != IDENTITY_FAILED;
}

static bool find_target(const struct subscribe_request *request, struct spool *spool,
                        struct span typed, struct target *target, struct error *error)
{
    /* One subscribes to what one lacks, so there a kept group has no better claim to its name. */
    target->is_known = request->subscribes
                           ? group_name_find_known(spool, typed, &target->id, error) == 1
                           : selection_find_group(spool, typed, &target->id, error);
    if (!target->is_known && !group_name_parse(typed, &target->id))
        return false;
    if (!check_not_own_inbox(request->run->config.state_dir, span_of(target->id.text), error))
        return false;
    return !group_id_named(span_of(target->id.text), "ripe") ||
           error_set(error, EX_DATAERR, "%s is an author's chain, which is stored when needed",
                     target->id.text);
}

static bool find_targets(struct subscribe_request *request, struct error *error)
{
    const struct invocation *run = request->run;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    bool found = spool != NULL;
    for (size_t i = 0; found && i < run->arg_count; i++)
        found = find_target(request, spool, span_of(run->args[i]), &request->targets[i], error);
    return spool && spool_close(spool, error) && found;
}

static bool change(void *context, struct choices *choices, struct error *error)
{
    const struct subscribe_request *request = context;
    (void)error;
    for (size_t i = 0; i < request->run->arg_count; i++) {
        struct target *target = &request->targets[i];
        target->was_kept =
            choices_keeps(choices, request->run->config.keep, span_of(target->id.text));
        choices_subscribe(choices, target->id.text, request->subscribes);
    }
    return true;
}

static void report(const struct subscribe_request *request, const struct target *target)
{
    const struct invocation *run = request->run;
    const char *id = target->id.text;
    bool covered = wildmat_match(span_of(run->config.groups), span_of(id));
    if (!request->subscribes)
        output_say(run, "Unsubscribed from %s; what is held of it expires as usual", id);
    else if (target->was_kept && target->is_known && covered)
        output_say(run, "Subscribed to %s, which was stored already", id);
    else
        output_say(run, "Subscribed to %s%s; the next pull fetches it", id,
                   target->is_known ? "" : ", which is not known yet");
    if (request->subscribes && !covered)
        log_notice(&run->log,
                   "the setting \"groups\" does not cover %s, so pulls will name it to "
                   "your peers",
                   id);
}

static int run_command(struct program program, bool subscribes, int argc, char **argv)
{
    struct invocation run;
    struct error error;
    program.epilogue = CTL_GROUP_HELP;
    program.min_args = 1;
    program.max_args = SIZE_MAX;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    struct subscribe_request request = {&run, subscribes,
                                        mem_alloc(run.arg_count, sizeof *request.targets)};
    bool done = find_targets(&request, &error) &&
                choices_change(run.config.state_dir, change, &request, &error);
    for (size_t i = 0; done && i < run.arg_count; i++)
        report(&request, &request.targets[i]);
    free(request.targets);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}

int ctl_subscribe(int argc, char **argv)
{
    const struct program program = {
        CTL_PROGRAM, "subscribe", "GROUP...",
        .summary = "Stores a group, whatever \"keep\" says.  The next pull fetches its past."};
    return run_command(program, true, argc, argv);
}

int ctl_unsubscribe(int argc, char **argv)
{
    const struct program program = {
        CTL_PROGRAM, "unsubscribe", "GROUP...",
        .summary =
            "Takes a group out of the reader and stores no more of it, whatever \"keep\" says."};
    return run_command(program, false, argc, argv);
}

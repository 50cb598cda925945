#include "action/action.h"

#include "action/selection.h"
#include "choices/choices.h"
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

static void report(struct action_call *call, const struct subscribe_request *request,
                   const struct target *target)
{
    const struct invocation *run = request->run;
    const char *id = target->id.text;
    bool covered = wildmat_match(span_of(run->config.groups), span_of(id));
    if (!request->subscribes)
        action_say(call, "Unsubscribed from %s; what is held of it expires as usual", id);
    else if (target->was_kept && target->is_known && covered)
        action_say(call, "Subscribed to %s, which was stored already", id);
    else
        action_say(call, "Subscribed to %s%s; the next pull fetches it", id,
                   target->is_known ? "" : ", which is not known yet");
    if (request->subscribes && !covered)
        action_warn(call,
                    "the setting \"groups\" does not cover %s, so pulls will name it to "
                    "your peers",
                    id);
}

static bool change_all(struct action_call *call, bool subscribes, struct error *error)
{
    const struct invocation *run = call->run;
    struct subscribe_request request = {run, subscribes,
                                        mem_alloc(run->arg_count, sizeof *request.targets)};
    bool done = find_targets(&request, error) &&
                choices_change(run->config.state_dir, change, &request, error);
    for (size_t i = 0; done && i < run->arg_count; i++)
        report(call, &request, &request.targets[i]);
    free(request.targets);
    return done;
}

static bool subscribe(struct action_call *call, struct error *error)
{
    return change_all(call, true, error);
}

static bool unsubscribe(struct action_call *call, struct error *error)
{
    return change_all(call, false, error);
}

const struct action action_subscribe = {
    .name = "subscribe",
    .arguments = "GROUP...",
    .summary = "Stores a group, whatever \"keep\" says.  The next pull fetches its past.",
    .epilogue = CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = subscribe,
};

const struct action action_unsubscribe = {
    .name = "unsubscribe",
    .arguments = "GROUP...",
    .summary = "Takes a group out of the reader and stores no more of it, whatever \"keep\" says.",
    .epilogue = CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = unsubscribe,
};

#include "action/action.h"

#include "action/selection.h"
#include "article/link.h"
#include "base/commands.h"
#include "catalog/group_name.h"
#include "choices/choices.h"
#include "config/value.h"
#include "identity/identity.h"
#include "nntp/wildmat.h"
#include "people/standing.h"
#include "render/access.h"
#include "spool/known.h"
#include "timeline/gather.h"

struct subscribe_request {
    const struct invocation *run;
    bool subscribes;
    struct target {
        struct group_id id;
        bool is_known, was_kept;
        bool is_for_reading;     /* as far as can be told */
        struct group_id similar; /* a known group, if this one is not; or "" */
        struct buf doubt;        /* about its name */
    } * targets;
};

/* The user's inbox is fetched on connections of its own.  A subscription could make a pull name it
 * beside the user's groups, which would tell a peer whose they are. */
static bool check_not_own_inbox(const char *state_dir, struct span id, struct error *error)
{
    if (!group_id_named(id, "inbox"))
        return true;
    struct key user;
    enum identity_status status = identity_public(state_dir, IDENTITY_AUTHOR, &user, error);
    if (status == IDENTITY_FOUND && group_id_belongs_to(id, &user))
        return error_set(error, EX_DATAERR, "that is your inbox; use %s private on, or private off",
                         commands_ctl());
    return status != IDENTITY_FAILED;
}

static void weigh_spelling(struct target *target, const struct group_id *other, size_t *least)
{
    struct span id = span_of(target->id.text), known = span_of(other->text);
    size_t distance = span_equal(group_id_name(id), group_id_name(known))
                          ? *least - 1
                          : value_distance(id, other->text);
    if (!group_id_key_bound(known) && distance < *least) {
        *least = distance;
        target->similar = *other;
    }
}

static void find_similar(struct spool *spool, struct target *target)
{
    enum { TOO_DISTANT = 4 };
    size_t least = TOO_DISTANT;
    for (const struct group *held = access_next(spool, ""); held && least;
         held = access_next(spool, held->id.text))
        if (held->has_manifest && !held->removed)
            weigh_spelling(target, &held->id, &least);
    for (struct group_id known = {""}; least && known_next(spool, &known);)
        weigh_spelling(target, &known, &least);
}

/* Finds out what a subscription would bring, and refuses one that could bring nothing. */
static bool look_closer(const struct config *config, struct spool *spool, struct target *target,
                        struct error *error)
{
    struct span id = span_of(target->id.text);
    struct group *held = groups_find(spool, id);
    if (group_id_named(id, "site") || group_id_named(id, "avatar") ||
        span_ends(group_id_name(id), ".emoji"))
        return error_set(error, EX_DATAERR,
                         "%s would stay empty: sites, avatars and groups of emoji are not carried",
                         target->id.text);
    if ((held && held->removed) || known_is_removed(spool, id))
        return error_set(error, EX_DATAERR, "%s has been removed by its owner", target->id.text);
    target->is_for_reading = held && held->has_manifest
                                 ? access_is_listed(spool, held)
                                 : !group_id_key_bound(id) || group_id_named(id, "feed");
    struct hierarchies hierarchies = {.spool = spool, .root_group = config->root_list_group};
    if (!target->is_known)
        find_similar(spool, target);
    else if (standing_of(&hierarchies, id, &target->doubt) == NAME_ENDORSED)
        buf_free(&target->doubt);
    hierarchy_free(&hierarchies);
    return true;
}

static bool find_target(const struct subscribe_request *request, struct spool *spool,
                        struct span typed, struct target *target, struct error *error)
{
    /* Elsewhere a name that several groups have means the one that is kept.  Not for "subscribe",
     * which is mostly about groups that are not kept yet. */
    target->is_known =
        group_name_resolve(spool, typed, request->subscribes ? GROUPS_KNOWN : GROUPS_OFFERED_FIRST,
                           &target->id, error) == 1;
    if (!target->is_known && !link_read_group(typed, &target->id))
        return false;
    if (!check_not_own_inbox(request->run->config.state_dir, span_of(target->id.text), error))
        return false;
    if (request->subscribes && !look_closer(&request->run->config, spool, target, error))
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
        action_say(call, "Unsubscribed from %s; what is held of it %s", id,
                   wildmat_match(span_of(run->config.keep), span_of(id))
                       ? "expires as usual"
                       : "goes at the next expiry");
    else if (target->was_kept && target->is_known && covered)
        action_say(call, "Subscribed to %s, which was stored already", id);
    else if (target->is_known)
        action_say(call, "Subscribed to %s; the next pull fetches it", id);
    else
        action_say(call,
                   "Subscribed to %s, which is not known yet: nothing comes unless a peer has "
                   "exactly that ID",
                   id);
    if (*target->similar.text)
        action_warn(call, "did you mean %s?", target->similar.text);
    if (target->doubt.len)
        action_warn(call, "the name of %s is %s", id, buf_text(&target->doubt));
    if (request->subscribes && !target->is_for_reading)
        action_warn(call, "%s holds data for programs, and no newsreader is offered it", id);
    if (request->subscribes && !covered)
        action_warn(call,
                    "the setting \"groups\" does not cover %s, so pulls will name it to "
                    "your peers",
                    id);
}

static bool change_all(struct action_call *call, struct error *error)
{
    bool subscribes = call->action == &action_subscribe;
    const struct invocation *run = call->run;
    struct subscribe_request request = {run, subscribes,
                                        mem_alloc(run->arg_count, sizeof *request.targets)};
    bool done = find_targets(&request, error) &&
                choices_change(run->config.state_dir, change, &request, error) &&
                gather_timeline(&run->config, error);
    for (size_t i = 0; done && i < run->arg_count; i++)
        report(call, &request, &request.targets[i]);
    for (size_t i = 0; i < run->arg_count; i++)
        buf_free(&request.targets[i].doubt);
    free(request.targets);
    return done;
}

const struct action action_subscribe = {
    .name = "subscribe",
    .arguments = "GROUP...",
    .summary = "Stores a group, whatever \"keep\" says.  The next pull fetches its past.",
    .epilogue = CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = change_all,
};

const struct action action_unsubscribe = {
    .name = "unsubscribe",
    .arguments = "GROUP...",
    .summary = "Takes a group out of the reader and stores no more of it, whatever \"keep\" says.",
    .epilogue = CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = change_all,
};

/* follow and unfollow: what local.timeline gathers. */
#include "action/action.h"

#include "action/selection.h"
#include "article/link.h"
#include "base/text.h"
#include "catalog/group_name.h"
#include "catalog/who.h"
#include "choices/follows.h"
#include "render/access.h"
#include "spool/known.h"
#include "timeline/gather.h"
#include "timeline/timeline.h"

struct follow_target {
    struct span typed;
    struct fingerprint person; /* "" for a group */
    struct group_id group;     /* for a person, their feed */
    bool is_known;             /* that group's manifest is here */
    bool is_feed;
    bool changed;
};

struct follow_request {
    const struct invocation *run;
    bool follows;
    struct follow_target *targets;
};

/* Why a group cannot be in the timeline, or NULL.  manifest is NULL if it is not known. */
static const char *obstacle(struct span id, const struct manifest *manifest)
{
    if (group_id_key_bound(id) && !group_id_named(id, "feed"))
        return "it holds no posts for a reader";
    if (!manifest)
        return NULL;
    if (manifest->type == GROUP_CLOSED || manifest->type == GROUP_INBOX)
        return "it is private, and the timeline needs no login";
    if (span_is(manifest->view, "chat"))
        return "a chat would drown the timeline; read it as a group";
    return span_is(manifest->view, "data") || span_is(manifest->view, "pages")
               ? "it holds no posts for a reader"
               : NULL;
}

static bool check_group(const struct follow_request *request, struct spool *spool,
                        struct follow_target *target, struct error *error)
{
    struct span id = span_of(target->group.text);
    struct group *group = groups_find(spool, id);
    const struct manifest *held = groups_manifest(spool, group);
    struct manifest *known = held ? NULL : known_manifest(spool, id);
    const char *why = obstacle(id, held ? held : known);
    if (group && group->removed && !*target->person.text)
        why = "its owner has removed it";
    target->is_known = held || known;
    target->is_feed = timeline_is_feed(id, held ? held : known);
    manifest_free(known);
    groups_trim(spool);
    return !request->follows || !why ||
           error_set(error, EX_DATAERR, "%s cannot be followed: %s", target->group.text, why);
}

/* A word that could be either is the person. */
static bool resolve(const struct action_call *call, struct spool *spool,
                    struct follow_target *target, struct error *error)
{
    struct who who;
    struct error no_group;
    if (who_resolve_in(spool, &call->run->config, call->key, target->typed, &who, error)) {
        target->person = who.fingerprint;
        snprintf(target->group.text, sizeof target->group.text, "feed@%s", who.fingerprint.text);
        return true;
    }
    if (error->status != EX_DATAERR)
        return false;
    if (selection_find_group(spool, target->typed, &target->group, &no_group) ||
        link_read_group(target->typed, &target->group))
        return true;
    struct error no_person = *error;
    return error_set(error, EX_DATAERR, "as a person: %.350s; as a group: %.350s", no_person.text,
                     no_group.text);
}

static bool find_targets(struct follow_request *request, const struct action_call *call,
                         struct error *error)
{
    const struct invocation *run = request->run;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    bool found = spool != NULL;
    for (size_t i = 0; found && i < run->arg_count; i++) {
        struct follow_target *target = &request->targets[i];
        target->typed = span_of(run->args[i]);
        found = resolve(call, spool, target, error) && check_group(request, spool, target, error);
    }
    return spool && spool_close(spool, error) && found;
}

static bool add(struct choices *choices, const struct follow_target *target)
{
    const char *person = target->person.text, *group = target->group.text;
    if (!*person)
        return follows_add_group(choices, group);
    /* Whoever follows a person anew wants their feed, even if they once left it. */
    choices_remove(choices, CHOICE_UNFOLLOWED_GROUPS, group);
    choices_remove(choices, CHOICE_UNSUBSCRIBED, group);
    struct span label = span_is(target->typed, person) ? SPAN("") : output_label(target->typed);
    return follows_add_person(choices, person, label);
}

/* A subscribed feed counts as followed, so it has to be left too. */
static bool leave(struct choices *choices, const struct follow_target *target)
{
    const char *person = target->person.text, *group = target->group.text;
    bool left = *person && follows_remove_person(choices, person);
    bool counts = choices_get(choices, CHOICE_FOLLOWED_GROUPS, group) ||
                  (target->is_feed && choices_get(choices, CHOICE_SUBSCRIBED, group) &&
                   !choices_get(choices, CHOICE_UNFOLLOWED_GROUPS, group));
    if (counts)
        follows_remove_group(choices, group);
    return left || counts;
}

static const char *name_of(const struct follow_target *target)
{
    return *target->person.text ? target->person.text : target->group.text;
}

static bool change(void *context, struct choices *choices, struct error *error)
{
    const struct follow_request *request = context;
    for (size_t i = 0; i < request->run->arg_count; i++) {
        struct follow_target *target = &request->targets[i];
        target->changed = request->follows ? add(choices, target) : leave(choices, target);
        if (!request->follows && !target->changed)
            return error_set(error, EX_DATAERR,
                             "you do not follow %s; \"follow\" lists what you do", name_of(target));
    }
    return true;
}

static void report(struct action_call *call, bool follows, const struct follow_target *target)
{
    const char *name = name_of(target);
    if (!follows)
        action_say(call, "No longer following %s", name);
    else if (!target->changed)
        action_say(call, "You follow %s already", name);
    else if (target->is_known)
        action_say(call, "Following %s in " TIMELINE_GROUP, name);
    else if (*target->person.text)
        action_say(call, "Following %s, of whom no feed is known yet; the next pull looks for one",
                   name);
    else
        action_say(call, "Following %s, but no such group is known; check the spelling", name);
}

static bool change_all(struct action_call *call, struct error *error)
{
    bool follows = call->action == &action_follow;
    const struct invocation *run = call->run;
    struct follow_request request = {run, follows,
                                     mem_alloc(run->arg_count, sizeof *request.targets)};
    bool done = find_targets(&request, call, error) &&
                choices_change(run->config.state_dir, change, &request, error) &&
                gather_timeline(&run->config, error);
    for (size_t i = 0; done && i < run->arg_count; i++)
        report(call, follows, &request.targets[i]);
    free(request.targets);
    return done;
}

static void list_people(struct output_list *list, const struct choices *choices)
{
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_FOLLOWED_PEOPLE, &each);) {
        const char *contact = choices_get(choices, CHOICE_CONTACTS, each.key);
        const char *label = contact ? contact : each.value;
        output_add(list, json_pack("{ss ss ss}", "kind", "person", "id", each.key, "label", label),
                   "%s%s%s", each.key, *label ? " " : "", label);
    }
}

/* A person's own feed goes without saying. */
static void list_group(struct output_list *list, const struct choices *choices, const char *id)
{
    const char *person = choices_get(choices, CHOICE_FOLLOWED_GROUPS, id);
    struct span owner = group_id_fingerprint(span_of(id));
    if (person && !*person)
        person = NULL;
    if (!group_id_named(span_of(id), "feed") ||
        !choices_get(choices, CHOICE_FOLLOWED_PEOPLE, owner.data))
        output_add(list, json_pack("{ss ss ss?}", "kind", "group", "id", id, "for", person),
                   "%s%s%s", id, person ? " for " : "", person ? person : "");
}

static bool list(struct action_call *call, struct error *error)
{
    const struct config *config = &call->run->config;
    struct choices choices = {0};
    struct spool *spool = NULL;
    if (gather_timeline(config, error) && choices_load(&choices, config->state_dir, error))
        spool = spool_open_to_read(config->state_dir, error);
    if (spool)
        list_people(&call->list, &choices);
    for (struct list_source each = {0}; spool && lists_next_source(spool, LIST_TIMELINE, &each);)
        if (each.whole)
            list_group(&call->list, &choices, each.group.text);
    choices_free(&choices);
    return spool && spool_close(spool, error);
}

const struct action action_follow = {
    .name = "follow",
    .arguments = "[WHO|GROUP...]",
    .summary =
        "Gathers a person's feeds, or a group, in " TIMELINE_GROUP ".  Or lists what you follow.",
    .epilogue = CTL_WHO_HELP "\n" CTL_GROUP_HELP,
    .max_args = SIZE_MAX,
    .run = change_all,
    .list = list,
};

const struct action action_unfollow = {
    .name = "unfollow",
    .arguments = "WHO|GROUP...",
    .summary = "Takes a person or a group out of " TIMELINE_GROUP ".",
    .epilogue = CTL_WHO_HELP "\n" CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = change_all,
};

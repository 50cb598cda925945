#include "action/action.h"

#include "base/clock.h"
#include "outbox/consents.h"

static const char *describe(const struct consent *thing)
{
    return thing->is_private ? "something in a private draft" : thing->what;
}

static bool is_hidden(const struct action_call *call, const struct consent *thing)
{
    return thing->is_private && action_hides_private(call);
}

static bool list(struct action_call *call, struct error *error)
{
    struct consents all;
    bool loaded = consents_load(call->run->config.state_dir, &all, error);
    for (size_t i = 0; loaded && i < all.count; i++) {
        const struct consent *thing = &all.items[i];
        struct consent_code code = consents_code(thing);
        if (!is_hidden(call, thing))
            output_add(&call->list,
                       json_pack("{ss ss sb sb ss ss}", "code", code.text, "guard", thing->guard,
                                 "allowed", thing->is_allowed, "private", thing->is_private, "what",
                                 describe(thing), "date", clock_format_iso(thing->date).text),
                       "%s %s %-9s %s", code.text, thing->is_allowed ? "allowed" : "stopped",
                       thing->guard, describe(thing));
    }
    consents_free(&all);
    return loaded;
}

static bool set(struct action_call *call, struct error *error)
{
    bool allowed = call->action == &action_allow;
    struct consent thing;
    if (!consents_set(call->run->config.state_dir, span_of(call->run->args[0]), allowed,
                      !action_hides_private(call), &thing, error))
        return false;
    action_say(call, "the %s guard now %s %s", thing.guard, allowed ? "permits" : "stops",
               describe(&thing));
    if (allowed)
        action_say(call, "what it stopped was not sent, so send that again");
    return true;
}

const struct action action_allow = {
    .name = "allow",
    .arguments = "[CODE]",
    .summary = "Lets through, from now on, the very thing that a guard stopped.",
    .epilogue =
        "CODE is in the refusal. With none, it lists what was stopped lately or is allowed.",
    .max_args = 1,
    .run = set,
    .list = list,
};

const struct action action_disallow = {
    .name = "disallow",
    .arguments = "CODE",
    .summary = "Has a guard stop an allowed thing again.",
    .min_args = 1,
    .max_args = 1,
    .run = set,
};

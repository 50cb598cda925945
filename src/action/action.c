#include "action/action.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

/* In the order in which local.commands lists them. */
static const struct action *const actions[] = {
    &action_subscribe, &action_unsubscribe, &action_follow,
    &action_unfollow,  &action_share,       &action_ignore,
    &action_unignore,  &action_issuers,     &action_report,
    &action_unreport,  &action_contact,     &action_fetch,
    &action_archive,   &action_unarchive,   &action_status,
    &action_allow,     &action_disallow,    NULL,
};

const struct action *action_next(const struct action *action)
{
    size_t next = 0;
    while (action && actions[next++] != action)
        continue;
    return actions[next];
}

bool action_lists(const struct action *action, const struct action_call *call)
{
    return action->list && !call->run->arg_count;
}

bool action_run(const struct action *action, struct action_call *call, struct error *error)
{
    call->action = action;
    return (action_lists(action, call) ? action->list : action->run)(call, error);
}

void action_call_free(struct action_call *call)
{
    buf_free(&call->said);
    buf_free(&call->warnings);
    buf_free(&call->list.pending);
    json_decref(call->result);
}

__attribute__((format(printf, 2, 0))) static void add_line(struct buf *out, const char *format,
                                                           va_list args)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, args);
    text_add_line(out, span_of(text));
    buf_add_char(out, '\n');
}

void action_say(struct action_call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_line(&call->said, format, args);
    va_end(args);
}

void action_warn(struct action_call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_line(&call->warnings, format, args);
    va_end(args);
}

bool action_hides_private(const struct action_call *call)
{
    return call->from_reader && !call->key;
}

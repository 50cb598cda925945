/* The commands that unseen-ctl shares with local.commands. */
#include "ctl/ctl.h"

#include "action/action.h"
#include "ctl/output.h"
#include "ctl/reading.h"

static void print_answer(const struct action *action, struct action_call *call, bool done)
{
    if (action_lists(action, call))
        output_finish(&call->list, done);
    else if (call->list.json && call->result)
        output_json(json_incref(call->result));
    else if (call->run->log.level >= LOG_LEVEL_NOTICE)
        output_span(buf_span(&call->said));
    for (struct span rest = buf_span(&call->warnings), line; span_next_line(&rest, &line);)
        log_notice(&call->run->log, "%.*s", SPAN_ARG(line));
}

struct action_request {
    const struct action *action;
    struct action_call call;
};

static bool run_and_print(struct invocation *run, struct error *error)
{
    struct action_request *request = run->context;
    struct action_call *call = &request->call;
    call->run = run;
    call->list.json = run->json;
    bool done = action_run(request->action, call, error);
    /* Where a reader is asked to log in, the user is asked for the passphrase. */
    struct reading reading = {0};
    if (!done && error->status == EX_NOPERM && reading_start(&reading, run, true, error)) {
        call->key = reading.key;
        done = action_run(request->action, call, error);
    }
    print_answer(request->action, call, done);
    action_call_free(call);
    reading_end(&reading);
    return done;
}

int ctl_run_action(const struct action *action, int argc, char **argv)
{
    struct action_request request = {.action = action};
    struct option_row options[ACTION_MAX_FLAGS + 1] = {{0}};
    for (size_t i = 0; i < ACTION_MAX_FLAGS; i++)
        options[i] = (struct option_row){action->flags[i].name, .flag = &request.call.flags[i],
                                         .help = action->flags[i].help};
    const struct program program = {
        CTL_PROGRAM,         action->name,     action->arguments,
        action->summary,     action->epilogue, options,
        action->min_args,    action->max_args, .has_json = action->list || action->has_result,
        .run = run_and_print};
    return options_run(&program, argc, argv, &request);
}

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

int ctl_run_action(const struct action *action, int argc, char **argv)
{
    struct invocation run;
    struct action_call call = {.run = &run};
    struct option_row options[ACTION_MAX_FLAGS + 2] = {{0}};
    size_t count = 0;
    for (; count < ACTION_MAX_FLAGS && action->flags[count].name; count++)
        options[count] = (struct option_row){action->flags[count].name, .flag = &call.flags[count],
                                             .help = action->flags[count].help};
    if (action->list || action->has_result)
        options[count] = (struct option_row)OUTPUT_JSON_OPTION(&call.list.json);
    const struct program program = {.name = CTL_PROGRAM,
                                    .command = action->name,
                                    .arguments = action->arguments,
                                    .summary = action->summary,
                                    .epilogue = action->epilogue,
                                    .options = options,
                                    .min_args = action->min_args,
                                    .max_args = action->max_args};
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    struct error error;
    bool done = action_run(action, &call, &error);
    /* Where a reader is asked to log in, the user is asked for the passphrase. */
    struct reading reading = {0};
    if (!done && error.status == EX_NOPERM && reading_start(&reading, &run, true, &error)) {
        call.key = reading.key;
        done = action_run(action, &call, &error);
    }
    print_answer(action, &call, done);
    action_call_free(&call);
    reading_end(&reading);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}

#include "ctl/output.h"

#include "action/selection.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void output_span(struct span text)
{
    if (text.len)
        fwrite(text.data, 1, text.len, stdout);
}

void output_say(const struct invocation *run, const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    struct buf line = {0};
    text_add_line(&line, span_of(text));
    if (run->log.level >= LOG_LEVEL_NOTICE)
        puts(buf_text(&line));
    buf_free(&line);
}

void output_json(json_t *value)
{
    json_dumpf(mem_checked(value), stdout, JSON_ENCODE_ANY);
    putchar('\n');
    json_decref(value);
}

bool output_flush(struct output_list *list)
{
    output_span(buf_span(&list->pending));
    buf_truncate(&list->pending, 0);
    return !ferror(stdout);
}

void output_finish(struct output_list *list, bool complete)
{
    if (complete && list->json)
        buf_add_text(&list->pending, list->count ? "]\n" : "[]\n");
    if (complete)
        output_flush(list);
    buf_free(&list->pending);
}

int output_run_listing(struct program program, output_lister *fill, int argc, char **argv)
{
    struct output_list list = {0};
    const struct option_row options[] = {OUTPUT_JSON_OPTION(&list.json), {0}};
    struct invocation run;
    struct error error;
    struct buf wildmat = {0};
    program.options = options;
    if (!options_start(&program, argc, argv, &run))
        return run.status;
    bool done = (!run.arg_count ||
                 selection_read_wildmat(&run, run.args[0], SELECTION_REFUSE, &wildmat, &error)) &&
                fill(run.config.state_dir, span_make(wildmat.data, wildmat.len), &list, &error);
    output_finish(&list, done);
    buf_free(&wildmat);
    return options_finish(&run, done ? EX_OK : log_failure(&run.log, &error));
}

#include "ctl/output.h"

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

#include "ctl/output.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void output_span(struct span text)
{
    if (text.len)
        fwrite(text.data, 1, text.len, stdout);
}

void output_json(json_t *value)
{
    json_dumpf(mem_checked(value), stdout, JSON_ENCODE_ANY);
    putchar('\n');
    json_decref(value);
}

void output_add(struct output_list *list, json_t *object, const char *format, ...)
{
    char *text = NULL;
    if (list->json) {
        text = mem_checked(json_dumps(mem_checked(object), 0));
        buf_printf(&list->pending, "%s%s", list->count ? ",\n " : "[", text);
    } else {
        va_list args;
        va_start(args, format);
        int len = vasprintf(&text, format, args);
        va_end(args);
        text_add_line(&list->pending, span_trim(span_of(mem_checked(len < 0 ? NULL : text))));
        buf_add_char(&list->pending, '\n');
    }
    list->count++;
    json_decref(object);
    free(text);
}

void output_flush(struct output_list *list)
{
    output_span(buf_span(&list->pending));
    buf_truncate(&list->pending, 0);
}

void output_finish(struct output_list *list, bool complete)
{
    if (complete && list->json)
        buf_add_text(&list->pending, list->count ? "]\n" : "[]\n");
    if (complete)
        output_flush(list);
    buf_free(&list->pending);
}

struct span output_wildmat(const struct invocation *run)
{
    return run->arg_count ? span_of(run->args[0]) : SPAN("*");
}

bool output_read_id(const char *argument, struct msgid *id, struct error *error)
{
    struct span text = span_trim(span_of(argument));
    span_eat(&text, "<");
    text.len -= span_ends(text, ">");
    char *bracketed = mem_printf("<%.*s>", SPAN_ARG(text));
    bool valid = msgid_parse(span_of(bracketed), id);
    free(bracketed);
    return valid ||
           error_set(error, EX_DATAERR,
                     "\"%s\" is no Message-ID; unseen-ctl list prints those held", argument);
}

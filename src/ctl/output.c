#include "ctl/output.h"

#include "base/text.h"
#include "ctl/ctl.h"
#include "ctl/selection.h"
#include "spool/mail.h"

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

bool output_not_held(const char *id, struct error *error)
{
    return error_set(error, EX_DATAERR, "%s is not held; for the reason, run: %s why '%s'", id,
                     CTL_PROGRAM, id);
}

bool output_check_not_mail(struct spool *spool, const struct msgid *id, struct error *error)
{
    struct mail mail;
    return !mail_find(spool, id, &mail) ||
           error_set(error, EX_DATAERR,
                     "%s is a private message, and this command is for articles in groups",
                     msgid_format(id).text);
}

struct span output_label(struct span text)
{
    enum { LABEL_CHARACTERS = 200 };
    return text.len > LABEL_CHARACTERS ? text_head(text, LABEL_CHARACTERS) : text;
}

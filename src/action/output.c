#include "action/output.h"

#include "article/link.h"
#include "base/commands.h"
#include "base/text.h"
#include "spool/mail.h"

#include <stdarg.h>
#include <stdio.h>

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

bool output_read_id(const char *argument, struct msgid *id, struct error *error)
{
    return link_read_id(span_of(argument), id) ||
           error_set(error, EX_DATAERR, "\"%s\" is no Message-ID; %s list prints those held",
                     argument, commands_ctl());
}

bool output_not_held(const char *id, struct error *error)
{
    return error_set(error, EX_DATAERR, "%s is not held; for the reason, run: %s why '%s'", id,
                     commands_ctl(), id);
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

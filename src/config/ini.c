#include "config/ini.h"

#include "base/text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A line may end in LF, CRLF or CR. */
static struct span take_line(struct ini *ini)
{
    size_t len = 0;
    while (len < ini->rest.len && ini->rest.data[len] != '\n' && ini->rest.data[len] != '\r')
        len++;
    struct span line = span_head(ini->rest, len);
    ini->rest = span_skip(ini->rest, len);
    span_eat(&ini->rest, "\r");
    span_eat(&ini->rest, "\n");
    ini->number++;
    /* Files that were joined have a mark in the middle too. */
    span_eat(&line, BYTE_ORDER_MARK);
    return text_trim(line);
}

static bool starts_comment(struct span text)
{
    return span_starts(text, ";") || span_starts(text, "#");
}

/* The length of the quotation that text starts with, or 0. */
static size_t quotation_length(struct span text)
{
    if (!span_starts(text, "\"") && !span_starts(text, "'"))
        return 0;
    const char *close = memchr(text.data + 1, text.data[0], text.len - 1);
    return close ? (size_t)(close - text.data) + 1 : 0;
}

struct span ini_unquote(struct span text)
{
    bool quoted = text.len && quotation_length(text) == text.len;
    return quoted ? span_make(text.data + 1, text.len - 2) : text;
}

struct span ini_strip(struct span *value, bool free_text)
{
    struct span comment = *value;
    for (bool after_space = true; comment.len;) {
        if (starts_comment(comment) && (after_space || !free_text))
            break;
        size_t quoted = after_space ? quotation_length(comment) : 0;
        struct span step = quoted ? span_head(comment, quoted) : text_head(comment, 1);
        after_space = !text_trim(step).len;
        comment = span_skip(comment, step.len);
    }
    *value = ini_unquote(text_trim(span_head(*value, value->len - comment.len)));
    return comment;
}

static bool split_section(struct span line, struct span *name, struct span *value,
                          struct error *error)
{
    span_next_field(&line, ']', value);
    struct span after = text_trim(line);
    if (!line.data || (after.len && !starts_comment(after)) || !text_next_word(value, name))
        return error_set(error, EX_CONFIG,
                         "a section starts with [leaf] or [peer NAME] on a line of its own");
    ini_strip(value, true);
    return true;
}

static bool split_setting(struct span line, struct span *name, struct span *value,
                          struct error *error)
{
    *value = line;
    span_next_field(value, '=', name);
    *name = text_trim(*name);
    if (value->data && name->len)
        return true;
    return error_set(error, EX_CONFIG, "\"%.*s\" is not of the form NAME = VALUE%s",
                     SPAN_ARG(text_head(line, 60)),
                     span_has(line, '*') || span_has(line, '@')
                         ? "; to go on with a list, start the line with its name again"
                         : "");
}

enum ini_kind ini_next(struct ini *ini, struct span *name, struct span *value, struct error *error)
{
    while (ini->rest.len) {
        struct span line = take_line(ini);
        if (span_has(line, '\0')) {
            error_set(error, EX_CONFIG,
                      "the file holds NUL octets, as UTF-16 does; save it as UTF-8");
            return INI_BAD;
        }
        if (!line.len || starts_comment(line))
            continue;
        if (span_eat(&line, "["))
            return split_section(line, name, value, error) ? INI_SECTION : INI_BAD;
        return split_setting(line, name, value, error) ? INI_SETTING : INI_BAD;
    }
    return INI_END;
}

#include "base/span.h"

#include "base/mem.h"

#include <limits.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : (unsigned char)c;
}

char *span_dup(struct span span)
{
    char *copy = mem_resize(NULL, span.len + 1, 1);
    if (span.len)
        memcpy(copy, span.data, span.len);
    copy[span.len] = '\0';
    return copy;
}

void span_copy(char *text, size_t size, struct span span)
{
    span = span_head(span, size - 1);
    if (span.len)
        memmove(text, span.data, span.len);
    text[span.len] = '\0';
}

struct span span_trim(struct span span)
{
    while (span.len && is_space(span.data[0]))
        span = span_skip(span, 1);
    while (span.len && is_space(span.data[span.len - 1]))
        span.len--;
    return span;
}

int span_compare(struct span a, struct span b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

int span_compare_nocase(struct span a, struct span b)
{
    for (size_t i = 0; i < a.len && i < b.len; i++)
        if (fold(a.data[i]) != fold(b.data[i]))
            return fold(a.data[i]) - fold(b.data[i]);
    return (a.len > b.len) - (a.len < b.len);
}

bool span_ends(struct span span, const char *suffix)
{
    size_t len = strlen(suffix);
    return span.len >= len && span_is(span_skip(span, span.len - len), suffix);
}

bool span_has(struct span span, char octet)
{
    return span.len && memchr(span.data, octet, span.len);
}

bool span_only(struct span span, const char *allowed)
{
    bool is_allowed[UCHAR_MAX + 1] = {false};
    for (; *allowed; allowed++)
        is_allowed[(unsigned char)*allowed] = true;
    for (size_t i = 0; i < span.len; i++)
        if (!is_allowed[(unsigned char)span.data[i]])
            return false;
    return true;
}

bool span_next_field(struct span *rest, char separator, struct span *field)
{
    struct span all = *rest;
    if (!all.data)
        return false;
    const char *end = memchr(all.data, separator, all.len);
    *field = end ? span_head(all, (size_t)(end - all.data)) : all;
    *rest = end ? span_skip(all, field->len + 1) : span_make(NULL, 0);
    return true;
}

bool span_next_word(struct span *rest, struct span *word)
{
    while (rest->len && is_space(rest->data[0]))
        *rest = span_skip(*rest, 1);
    size_t len = 0;
    while (len < rest->len && !is_space(rest->data[len]))
        len++;
    *word = span_head(*rest, len);
    *rest = span_skip(*rest, len);
    return len > 0;
}

bool span_next_line(struct span *rest, struct span *line)
{
    if (!rest->len || !span_next_field(rest, '\n', line))
        return false;
    if (rest->data && line->len && line->data[line->len - 1] == '\r')
        line->len--;
    return true;
}

bool span_to_number(struct span span, uint64_t max, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < span.len; i++) {
        uint64_t digit = (uint64_t)(span.data[i] - '0');
        if (digit > 9 || digit > max || value > (max - digit) / 10)
            return false;
        value = value * 10 + digit;
    }
    if (span.len)
        *number = value;
    return span.len > 0;
}

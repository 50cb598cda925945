#include "base/text.h"

#include <string.h>
#include <utf8proc.h>

size_t text_ascii_prefix(struct span text)
{
    size_t len = 0;
    for (uint64_t word; len + sizeof word <= text.len; len += sizeof word) {
        memcpy(&word, text.data + len, sizeof word);
        if (word & 0x8080808080808080)
            break;
    }
    while (len < text.len && !(text.data[len] & 0x80))
        len++;
    return len;
}

bool text_is_ascii(struct span text)
{
    return text_ascii_prefix(text) == text.len;
}

bool text_is_utf8(struct span text)
{
    int32_t code = 0;
    do
        text = span_skip(text, text_ascii_prefix(text));
    while (text_next(&text, &code) && code >= 0);
    return code >= 0;
}

bool text_next(struct span *rest, int32_t *code)
{
    if (!rest->len)
        return false;
    utf8proc_ssize_t len = 1;
    *code = (unsigned char)rest->data[0];
    if (*code >= 0x80)
        len = utf8proc_iterate((const uint8_t *)rest->data, (utf8proc_ssize_t)rest->len, code);
    *rest = span_skip(*rest, len > 0 ? (size_t)len : 1);
    return true;
}

size_t text_length(struct span text)
{
    size_t count = 0;
    for (int32_t code; text_next(&text, &code);)
        count++;
    return count;
}

struct span text_head(struct span text, size_t count)
{
    struct span rest = text;
    for (int32_t code; count && text_next(&rest, &code);)
        count--;
    return span_head(text, text.len - rest.len);
}

static bool is_ascii_space(int32_t code)
{
    return (code >= '\t' && code <= '\r') || (code >= 0x1c && code <= ' ');
}

static bool is_space(int32_t code)
{
    if (code < 0x80)
        return is_ascii_space(code);
    utf8proc_category_t category = utf8proc_category(code);
    return code == 0x85 || category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

/* Passes over code points for as long as they are white space, or for as long as they are not. */
static struct span skip_while(struct span text, bool space)
{
    size_t ascii = 0;
    while (ascii < text.len && !(text.data[ascii] & 0x80) &&
           is_ascii_space(text.data[ascii]) == space)
        ascii++;
    struct span rest = text = span_skip(text, ascii);
    if (!rest.len || !(rest.data[0] & 0x80))
        return text;
    for (int32_t code; text_next(&rest, &code) && is_space(code) == space;)
        text = rest;
    return text;
}

struct span text_trim(struct span text)
{
    text = skip_while(text, true);
    while (text.len) {
        size_t last = text.len - 1;
        while (last && (text.data[last] & 0xc0) == 0x80)
            last--;
        if (skip_while(span_skip(text, last), true).len)
            break;
        text.len = last;
    }
    return text;
}

bool text_next_word(struct span *rest, struct span *word)
{
    struct span start = skip_while(*rest, true);
    *rest = skip_while(start, false);
    *word = span_head(start, start.len - rest->len);
    return word->len > 0;
}

/* Unicode keeps decimal digits in runs from 0 to 9, and some runs adjoin.  -1 for anything else. */
static int digit_value(int32_t code)
{
    int place = -1;
    while (code >= 0 && utf8proc_category(code--) == UTF8PROC_CATEGORY_ND)
        place++;
    return place % 10;
}

static bool append_digits(uint64_t *value, struct span digits)
{
    struct span rest = digits;
    for (int32_t code; text_next(&rest, &code);) {
        int digit = code >= '0' && code <= '9' ? code - '0' : digit_value(code);
        if (digit < 0)
            return false;
        bool fits = *value <= (UINT64_MAX - (uint64_t)digit) / 10;
        *value = fits ? *value * 10 + (uint64_t)digit : UINT64_MAX;
    }
    return digits.len > 0;
}

bool text_to_number(struct span text, uint64_t *number)
{
    *number = 0;
    return append_digits(number, text);
}

bool text_to_integer(struct span text, int64_t *number)
{
    text = text_trim(text);
    int64_t sign = span_eat(&text, "-") ? -1 : 1;
    if (sign > 0)
        span_eat(&text, "+");
    if (!text.len)
        return false;
    uint64_t size = 0;
    for (struct span digits; span_next_field(&text, '_', &digits);)
        if (!append_digits(&size, digits))
            return false;
    *number = sign * (size > INT64_MAX ? INT64_MAX : (int64_t)size);
    return true;
}

static bool is_harmful(int32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static size_t printable_prefix(struct span text)
{
    const uint64_t ones = 0x0101010101010101;
    size_t len = 0;
    /* An octet below " " or above "~" sets a top bit in one of the three. */
    for (uint64_t word; len + sizeof word <= text.len; len += sizeof word) {
        memcpy(&word, text.data + len, sizeof word);
        if ((word | (word - ones * ' ') | (word + ones)) & ones * 0x80)
            break;
    }
    while (len < text.len && text.data[len] >= ' ' && text.data[len] <= '~')
        len++;
    return len;
}

bool text_is_clean_lines(struct span text)
{
    for (struct span rest = text; rest.len;) {
        int32_t code;
        rest = span_skip(rest, printable_prefix(rest));
        if (!span_eat(&rest, "\r\n") && text_next(&rest, &code) && code != '\t' && is_harmful(code))
            return false;
    }
    return !text.len || span_ends(text, "\n");
}

static void add_clean(struct buf *out, struct span text, char tab)
{
    for (;;) {
        size_t plain = printable_prefix(text);
        buf_add(out, span_head(text, plain));
        struct span from = text = span_skip(text, plain);
        int32_t code;
        if (!text_next(&text, &code))
            return;
        if (code == '\t')
            buf_add_char(out, tab);
        else if (code == '\n' || code == '\r' || code == 0x2028 || code == 0x2029)
            buf_add_char(out, ' ');
        else
            buf_add(out, is_harmful(code) ? SPAN("\uFFFD") : span_head(from, from.len - text.len));
    }
}

void text_add_line(struct buf *out, struct span text)
{
    add_clean(out, text, ' ');
}

void text_add_lines(struct buf *out, struct span text, const char *newline)
{
    for (struct span line; span_next_line(&text, &line);) {
        add_clean(out, line, '\t');
        if (text.data)
            buf_add_text(out, newline);
    }
}

#include "mime/transfer.h"

#include "base/encoding.h"
#include "mime/charset.h"

#include <gmime/gmime.h>

/* Padding may be missing, and more may follow it. */
static bool add_base64(struct buf *out, struct span text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    unsigned count = 0; /* of bits; 6 is one digit, which makes no octet */
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof digits - 1);
        if (digit) {
            bits = (bits & 0xFFFF) << 6 | (uint32_t)(digit - digits);
            count += 6;
        } else if (text.data[i] == '=' && count != 6) {
            count = 0;
        } else if (!span_has(SPAN(" \t\r\n"), text.data[i])) {
            return false;
        }
        if (count >= 8) {
            count -= 8;
            buf_add_char(out, (char)(bits >> count & 0xFF));
        }
    }
    return count != 6;
}

/* An "=" that starts no escape stands for itself, as RFC 2045 advises. */
static void add_unescaped(struct buf *out, struct span text, char underscore)
{
    while (text.len) {
        uint8_t octet = (uint8_t)(text.data[0] == '_' ? underscore : text.data[0]);
        uint8_t escaped;
        bool is_escape =
            octet == '=' && encoding_from_hex(span_head(span_skip(text, 1), 2), &escaped, 1);
        buf_add_char(out, (char)(is_escape ? escaped : octet));
        text = span_skip(text, is_escape ? 3 : 1);
    }
}

static void add_quoted_printable(struct buf *out, struct span text)
{
    for (struct span line; span_next_line(&text, &line);) {
        struct span trimmed = line;
        while (span_ends(trimmed, " ") || span_ends(trimmed, "\t"))
            trimmed.len--;
        bool goes_on = span_ends(trimmed, "=");
        add_unescaped(out, goes_on ? span_head(trimmed, trimmed.len - 1) : line, '_');
        if (!goes_on && text.data)
            buf_add_char(out, '\n');
    }
}

static void add_uuencoded(struct buf *out, struct span text)
{
    GMimeStream *encoded = g_mime_stream_mem_new_with_buffer(text.data, text.len);
    GMimeStream *stream = g_mime_stream_mem_new();
    GMimeDataWrapper *content =
        g_mime_data_wrapper_new_with_stream(encoded, GMIME_CONTENT_ENCODING_UUENCODE);
    g_mime_data_wrapper_write_to_stream(content, stream);
    const GByteArray *octets = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));
    buf_add(out, span_make(octets->data, octets->len));
    g_object_unref(content);
    g_object_unref(stream);
    g_object_unref(encoded);
}

bool transfer_add_body(struct buf *out, struct span body, struct span encoding, struct error *error)
{
    char *name = span_dup(span_trim(encoding));
    GMimeContentEncoding known =
        *name ? g_mime_content_encoding_from_string(name) : GMIME_CONTENT_ENCODING_8BIT;
    free(name);
    switch (known) {
    case GMIME_CONTENT_ENCODING_DEFAULT:
        return error_set(error, EX_DATAERR, "its transfer encoding, %.*s, is unknown",
                         SPAN_ARG(span_head(encoding, 40)));
    case GMIME_CONTENT_ENCODING_BASE64:
        return add_base64(out, body) ||
               error_set(error, EX_DATAERR, "it says base64, but has other text in it");
    case GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE:
        add_quoted_printable(out, body);
        return true;
    case GMIME_CONTENT_ENCODING_UUENCODE:
        add_uuencoded(out, body);
        return true;
    default:
        buf_add(out, body);
        return true;
    }
}

struct word {
    struct span charset, text;
    bool base64;
};

/* Takes "=?CHARSET?B?TEXT?=" or the same with Q.  It reads no further than the fourth "?". */
static bool take_word(struct span *value, struct word *word)
{
    struct span rest = *value, charset, encoding;
    if (!span_eat(&rest, "=?") || !span_next_field(&rest, '?', &charset) ||
        !span_next_field(&rest, '?', &encoding) || !span_next_field(&rest, '?', &word->text) ||
        !span_eat(&rest, "=") || !charset.len || span_has(charset, ' '))
        return false;
    span_next_field(&charset, '*', &word->charset); /* a language may follow (RFC 2231) */
    word->base64 = span_is_nocase(encoding, "B");
    if (!word->base64 && !span_is_nocase(encoding, "Q"))
        return false;
    *value = rest;
    return true;
}

static bool has_byte_order_mark(struct span octets)
{
    return span_starts(octets, "\xFF\xFE") || span_starts(octets, "\xFE\xFF");
}

/* Words that follow one another.  Readers cut a character in two between them, so the octets of
 * those in one charset are converted together. */
struct run {
    struct span charset;
    struct buf octets;
};

static bool end_run(struct buf *out, struct run *run, const char *what, struct error *error)
{
    struct buf text = {0};
    bool added = !run->octets.len ||
                 charset_add_utf8(&text, buf_span(&run->octets), run->charset, what, error);
    struct span words = buf_span(&text);
    span_eat(&words, "\xEF\xBB\xBF");
    buf_add(out, words);
    buf_free(&text);
    buf_truncate(&run->octets, 0);
    return added;
}

static bool add_word(struct buf *out, struct run *run, const struct word *word, const char *what,
                     struct error *error)
{
    struct buf octets = {0};
    if (!word->base64)
        add_unescaped(&octets, word->text, ' ');
    bool added = !word->base64 || add_base64(&octets, word->text) ||
                 error_set(error, EX_DATAERR, "%s has an encoded word that is not base64", what);
    bool starts_anew =
        span_compare_nocase(word->charset, run->charset) != 0 ||
        span_is_nocase(word->charset, "utf-7") ||
        (span_is_nocase(word->charset, "utf-16") && has_byte_order_mark(buf_span(&octets)));
    if (added && starts_anew)
        added = end_run(out, run, what, error);
    run->charset = word->charset;
    buf_add(&run->octets, buf_span(&octets));
    buf_free(&octets);
    return added;
}

bool transfer_add_header(struct buf *out, struct span value, const char *what, struct error *error)
{
    struct run run = {0};
    struct word word;
    bool added = true, after_word = false;
    while (added && value.len) {
        /* White space between two encoded words is no part of the text. */
        struct span rest = after_word ? span_trim(value) : value;
        after_word = take_word(&rest, &word);
        if (after_word) {
            added = add_word(out, &run, &word, what, error);
            value = rest;
        } else {
            added = end_run(out, &run, what, error);
            buf_add_char(out, value.data[0]);
            value = span_skip(value, 1);
        }
    }
    added = added && end_run(out, &run, what, error);
    buf_free(&run.octets);
    return added;
}

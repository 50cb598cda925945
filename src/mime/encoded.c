#include "mime/encoded.h"

#include "base/text.h"

#include <errno.h>

enum { LONGEST_LABEL = 40 };

/* Returns the number of octets added. */
static size_t add_step(struct buf *out, GMimeEncoding *decoder, struct span text)
{
    size_t start = out->len;
    char *to = buf_extend(out, text.len + 3);
    buf_truncate(out, start + g_mime_encoding_step(decoder, text.data, text.len, to));
    return out->len - start;
}

/* GMime 3.2.13 stops at the first "=", though some readers pad each piece that they write. */
static bool add_base64(struct buf *out, struct span text)
{
    bool whole =
        span_only(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \t\r\n");
    for (struct span piece; whole && span_next_field(&text, '=', &piece);) {
        GMimeEncoding decoder;
        g_mime_encoding_init_decode(&decoder, GMIME_CONTENT_ENCODING_BASE64);
        add_step(out, &decoder, piece);
        whole = decoder.state != 1; /* one digit alone makes no octet */
        add_step(out, &decoder, SPAN("="));
    }
    return whole;
}

/* Each line begins with its length, and one of length 0 is the last. */
static bool add_uuencoded(struct buf *out, struct span text)
{
    struct span line;
    while (span_next_line(&text, &line) && !span_starts(line, "begin "))
        continue;
    while (span_next_line(&text, &line)) {
        GMimeEncoding decoder;
        g_mime_encoding_init_decode(&decoder, GMIME_CONTENT_ENCODING_UUENCODE);
        size_t len = line.len ? (size_t)(line.data[0] - ' ') & 63 : 0;
        if (!len || add_step(out, &decoder, line) != len)
            return !len;
    }
    return false;
}

/* Returns false for a line that the next one continues. */
static bool add_quoted_line(struct buf *out, struct span line)
{
    struct span trimmed = line;
    while (span_ends(trimmed, " ") || span_ends(trimmed, "\t"))
        trimmed.len--;
    bool goes_on = span_ends(trimmed, "=");
    GMimeEncoding decoder;
    g_mime_encoding_init_decode(&decoder, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
    add_step(out, &decoder, goes_on ? span_head(trimmed, trimmed.len - 1) : line);
    /* GMime holds back an unfinished escape, as in "x=1", which stands for itself. */
    buf_add(out, span_skip(line, line.len - (goes_on ? 0 : (size_t)decoder.state)));
    return !goes_on;
}

bool encoded_add_body(struct buf *out, struct span body, GMimeContentEncoding encoding,
                      const char *newline, struct error *error)
{
    bool base64 = encoding == GMIME_CONTENT_ENCODING_BASE64;
    if (base64 || encoding == GMIME_CONTENT_ENCODING_UUENCODE)
        return (base64 ? add_base64(out, body) : add_uuencoded(out, body)) ||
               error_set(error, EX_DATAERR, "it says %s, but has other text in it",
                         g_mime_content_encoding_to_string(encoding));
    bool quoted = encoding == GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE;
    if (!newline)
        buf_add(out, body);
    for (struct span line, rest = body; newline && span_next_line(&rest, &line);) {
        if (!quoted)
            buf_add(out, line);
        if ((!quoted || add_quoted_line(out, line)) && (rest.len || span_ends(body, "\n")))
            buf_add_text(out, newline);
    }
    return true;
}

size_t encoded_least_octets(struct span body, GMimeContentEncoding encoding)
{
    size_t escapes = 0, others = 0;
    for (size_t i = 0; i < body.len; i++) {
        escapes += body.data[i] == '=';
        others += body.data[i] != '=' && (unsigned char)body.data[i] > ' ';
    }
    if (encoding == GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE)
        return others > 2 * escapes ? others - escapes : others / 2;
    return encoding == GMIME_CONTENT_ENCODING_BASE64     ? others / 4 * 3
           : encoding == GMIME_CONTENT_ENCODING_UUENCODE ? others / 3 * 2
                                                         : others + escapes;
}

/* Readers write the name on the left, as GMime spells it, and mean the superset on the right. */
static const char *charset_of(const char *label)
{
    static const char *const supersets[][2] = {
        {"^$|ascii$|^ansi_x3|^(iso.?)?646(-us|.*irv.*)?$|^us$|367$|-ir-6$|unknown", "UTF-8"},
        {"^(iso-8859-1|l1|latin-?1)$", "CP1252"},
        {"^(iso-8859-9|latin5)$", "CP1254"},
        {"^tis-620$", "CP874"},
        {"^(shift.jis|x-sjis)$", "CP932"},
        {"^euc-jp$", "EUC-JP-MS"},
        {"^iso-2022-jp$", "ISO-2022-JP-2"},
        {"^euc-kr$", "CP949"},
    };
    const char *name = g_mime_charset_canon_name(label);
    for (size_t i = 0; i < COUNT_OF(supersets); i++)
        if (g_regex_match_simple(supersets[i][0], name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return supersets[i][1];
    return name;
}

bool encoded_is_utf8(struct span label)
{
    char *given = span_dup(span_head(span_trim(label), LONGEST_LABEL));
    bool is_utf8 = !g_ascii_strcasecmp(charset_of(given), "UTF-8");
    free(given);
    return is_utf8;
}

/* piece is how many octets are converted at once. */
static bool convert(struct buf *out, struct span octets, iconv_t converter, size_t piece)
{
    for (; octets.len; octets = span_skip(octets, piece)) {
        gsize len;
        char *text = g_convert_with_iconv(octets.data, (gssize)span_head(octets, piece).len,
                                          converter, NULL, &len, NULL);
        if (!text)
            return false;
        buf_add(out, span_make(text, len));
        g_free(text);
    }
    return true;
}

/* Nobody types U+0080 to U+009F.  From an old charset they show that its label is wrong. */
static bool is_typed(struct span text, bool was_unicode)
{
    for (int32_t code; text_next(&text, &code);)
        if (code < 0 || (!was_unicode && code >= 0x80 && code <= 0x9F))
            return false;
    return true;
}

bool encoded_add_text(struct buf *out, struct span octets, struct span label, const char *what,
                      struct error *error)
{
    char *given = span_dup(span_head(span_trim(label), LONGEST_LABEL));
    const char *name = charset_of(given);
    /* After "/" iconv takes options, such as to drop what it cannot read. */
    errno = EINVAL;
    iconv_t converter = g_mime_iconv_open("UTF-8", strchr(name, '/') ? NULL : name);
    bool opened = (intptr_t)converter != -1, known = opened || errno == EINVAL;
    /* iconv would join a Hebrew or Vietnamese letter with the accent after it. */
    bool singly = !strcmp(name, "windows-cp1255") || !strcmp(name, "windows-cp1258");
    size_t start = out->len;
    bool added = opened && convert(out, octets, converter, singly ? 1 : octets.len) &&
                 is_typed(span_skip(buf_span(out), start), !g_ascii_strncasecmp(name, "utf", 3));
    bool has_nul = span_has(span_skip(buf_span(out), start), '\0');
    if (!known)
        error_system(error, EX_OSERR, "cannot convert from %s", given);
    else if (!added || has_nul)
        error_set(error, EX_DATAERR, "%s is not text in %s%s", what, *given ? given : name,
                  has_nul ? ": it holds a NUL octet"
                          : "; save it as UTF-8, or name its true charset");
    if (opened)
        g_mime_iconv_close(converter);
    free(given);
    return added && !has_nul;
}

/* g_mime_utils_header_decode_text is of no use: in 3.2.13 it drops all that follows a word with
 * base64 padding, which Thunderbird writes, and it puts "?" for what it cannot convert. */
bool encoded_add_header(struct buf *out, const char *value, const char *what, struct error *error)
{
    /* Splitting gives these four fields for each word, and then the text after the last. */
    enum { PLAIN, CHARSET, ENCODING, TEXT, FIELDS };
    char **all = g_regex_split_simple("=\\?([^?* ]++)[^? ]*+\\?([BQ])\\?([^?]*)\\?=", value,
                                      G_REGEX_CASELESS | G_REGEX_RAW, 0);
    struct buf octets = {0};
    bool added = true;
    buf_add_text(out, *all ? *all : "");
    for (char **word = all; added && word[PLAIN] && word[CHARSET]; word += FIELDS) {
        char **next = word + FIELDS;
        if (g_ascii_toupper(*word[ENCODING]) == 'B')
            added = add_base64(&octets, span_of(word[TEXT])) ||
                    error_set(error, EX_DATAERR, "%s has an encoded word that is not base64", what);
        else if (!add_quoted_line(&octets, span_of(g_strdelimit(word[TEXT], "_", ' '))))
            buf_add_char(&octets, '=');
        /* White space between two words is no part of the text. */
        bool adjoins = next[PLAIN] && next[CHARSET] && !span_trim(span_of(next[PLAIN])).len;
        /* Readers cut a character in two between words, so those are converted together.  But each
         * word of UTF-7 or UTF-16 starts afresh. */
        if (adjoins && !g_ascii_strcasecmp(word[CHARSET], next[CHARSET]) &&
            g_ascii_strcasecmp(word[CHARSET], "utf-7") != 0 &&
            g_ascii_strcasecmp(word[CHARSET], "utf-16") != 0)
            continue;
        added =
            added && encoded_add_text(out, buf_span(&octets), span_of(word[CHARSET]), what, error);
        buf_truncate(&octets, 0);
        buf_add_text(out, adjoins || !next[PLAIN] ? "" : next[PLAIN]);
    }
    buf_free(&octets);
    g_strfreev(all);
    return added;
}

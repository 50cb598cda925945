#include "draft/decode.h"

#include "base/limits.h"
#include "base/text.h"
#include "draft/flowed.h"

#include <gmime/gmime.h>
#include <pthread.h>
#include <string.h>

#define ADVICE_CHARSET "save it as UTF-8, or name its charset in Content-Type"

static bool is_header_line(struct span line, bool first)
{
    struct span name;
    if (span_starts(line, " ") || span_starts(line, "\t"))
        return !first;
    span_next_field(&line, ':', &name);
    return line.data && name.len && text_is_ascii(name) && !span_has(span_trim(name), ' ');
}

/* Moves the headers from *raw to out.  GMime would pass over lines that are no headers, which loses
 * text, and take a line of spaces for a folded header. */
static bool take_head(struct buf *out, struct span *raw, struct error *error)
{
    size_t number = 0;
    span_eat(raw, "\xEF\xBB\xBF");
    for (struct span line; span_next_line(raw, &line);) {
        number++;
        bool blank = !span_trim(line).len;
        if (blank && out->len)
            break;
        if (blank)
            continue;
        if (span_has(span_trim(line), '\r'))
            return error_set(error, EX_DATAERR, "its lines end in a bare CR; save it with LF");
        if (!is_header_line(line, !out->len))
            return error_set(error, EX_DATAERR,
                             "line %zu is no header; a post is Newsgroups: and Subject: lines, an "
                             "empty line, and the text",
                             number);
        buf_add(out, line);
        buf_add_char(out, '\n');
    }
    if (!out->len)
        return error_set(error, EX_DATAERR, "it is empty");
    buf_add_char(out, '\n');
    return out->len <= LIMIT_DRAFT_HEAD_OCTETS ||
           error_set(error, EX_DATAERR, "its headers are too large, at over %d octets",
                     LIMIT_DRAFT_HEAD_OCTETS);
}

/* GMime is shown no parts, whose headers have no bound: it recurses on nested address groups, and
 * takes quadratic time over unfinished encoded words. */
static GMimeObject *parse_head(struct span head)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, g_mime_init);
    GMimeStream *stream = g_mime_stream_mem_new_with_buffer(head.data, head.len);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    GMimeObject *top = g_mime_parser_construct_part(parser, NULL);
    g_object_unref(parser);
    g_object_unref(stream);
    return top;
}

static bool is_type(GMimeObject *part, const char *type, const char *subtype)
{
    return g_mime_content_type_is_type(g_mime_object_get_content_type(part), type, subtype);
}

static bool has_parameter(GMimeObject *part, const char *name, const char *value)
{
    return span_is_nocase(span_of(g_mime_object_get_content_type_parameter(part, name)), value);
}

static bool check_type(GMimeObject *part, struct error *error)
{
    if (is_type(part, "text", "html") || is_type(part, "multipart", "alternative"))
        return error_set(error, EX_DATAERR, "it is HTML; post plain text");
    if (!GMIME_IS_PART(part) || g_mime_part_is_attachment(GMIME_PART(part)) ||
        !(is_type(part, "text", "plain") || is_type(part, "text", "markdown")))
        return error_set(error, EX_DATAERR, "attachments cannot be posted; send the text alone");
    return true;
}

static bool add_converted(struct buf *out, struct span octets, GMimeObject *part,
                          struct error *error)
{
    const char *charset = g_mime_object_get_content_type_parameter(part, "charset");
    if (!charset || !*charset || has_parameter(part, "charset", "us-ascii"))
        charset = "UTF-8";
    gsize len = 0;
    char *text = g_convert(octets.len ? octets.data : "", (gssize)octets.len, "UTF-8",
                           g_mime_charset_iconv_name(charset), NULL, &len, NULL);
    struct span converted = span_make(text, len);
    bool valid = text && text_is_utf8(converted) && !span_has(converted, '\0');
    if (valid)
        buf_add(out, converted);
    g_free(text);
    return valid ||
           error_set(error, EX_DATAERR, "it is not text in %.40s; " ADVICE_CHARSET, charset);
}

static void add_lines(struct buf *out, struct span text)
{
    span_eat(&text, "\xEF\xBB\xBF");
    for (struct span line, part; span_next_line(&text, &line);) {
        while (span_ends(line, "\r"))
            line.len--;
        while (span_next_field(&line, '\r', &part)) {
            buf_add(out, part);
            buf_add_char(out, '\n');
        }
    }
}

static bool read_text(GMimeObject *part, struct span body, struct decoded *post,
                      struct error *error)
{
    const char *encoding = g_mime_object_get_header(part, "Content-Transfer-Encoding");
    if (encoding && *encoding &&
        g_mime_content_encoding_from_string(encoding) == GMIME_CONTENT_ENCODING_DEFAULT)
        return error_set(error, EX_DATAERR, "its transfer encoding, %.40s, is unknown", encoding);
    GMimeStream *encoded = g_mime_stream_mem_new_with_buffer(body.data, body.len);
    GMimeStream *stream = g_mime_stream_mem_new();
    GMimeDataWrapper *content = g_mime_data_wrapper_new_with_stream(
        encoded, g_mime_part_get_content_encoding(GMIME_PART(part)));
    g_mime_data_wrapper_write_to_stream(content, stream);
    g_object_unref(content);
    g_object_unref(encoded);
    const GByteArray *octets = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));
    struct buf text = {0}, lines = {0};
    bool read = add_converted(&text, span_make(octets->data, octets->len), part, error);
    add_lines(&lines, buf_span(&text));
    if (has_parameter(part, "format", "flowed"))
        flowed_add_joined(&post->text, buf_span(&lines), has_parameter(part, "delsp", "yes"));
    else
        buf_add(&post->text, buf_span(&lines));
    post->markdown = is_type(part, "text", "markdown");
    buf_free(&text);
    buf_free(&lines);
    g_object_unref(stream);
    return read;
}

/* Raw octets in a header are UTF-8, or else in the charset of the text. */
static bool add_value(struct buf *out, GMimeHeader *header, GMimeObject *part, struct error *error)
{
    struct buf raw = {0};
    struct span octets = span_of(g_mime_header_get_raw_value(header));
    if (text_is_utf8(octets))
        buf_add(&raw, octets);
    else if (!add_converted(&raw, octets, part, error))
        return false;
    char *unfolded = g_mime_utils_header_unfold(buf_text(&raw));
    char *value = g_mime_utils_header_decode_text(NULL, unfolded);
    buf_add_text(out, "");
    text_add_line(out, text_trim(span_of(value)));
    g_free(value);
    g_free(unfolded);
    buf_free(&raw);
    return true;
}

static bool read_header(GMimeHeader *header, GMimeObject *part, struct decoded *post,
                        struct error *error)
{
    const struct {
        const char *name;
        struct buf *value;
        bool is_list;
    } taken[] = {
        {"Newsgroups", &post->newsgroups, true},     {"Subject", &post->subject, false},
        {"References", &post->references, false},    {"Supersedes", &post->supersedes, false},
        {"Control", &post->control, false},          {"Keywords", &post->keywords, true},
        {"Content-Language", &post->language, true}, {"Tags", &post->keywords, true},
    };
    struct span name = span_trim(span_of(g_mime_header_get_name(header)));
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        if (!span_is_nocase(name, taken[i].name))
            continue;
        if (taken[i].value->data && !taken[i].is_list)
            return error_set(error, EX_DATAERR, "it has two %s headers", taken[i].name);
        if (taken[i].value->len)
            buf_add_char(taken[i].value, ',');
        return add_value(taken[i].value, header, part, error);
    }
    if (!span_is_nocase(name, "Content-Type") &&
        !span_is_nocase(name, "Content-Transfer-Encoding") && !span_is_nocase(name, "MIME-Version"))
        buf_printf(&post->left_out, "%s%.*s", post->left_out.len ? ", " : "", SPAN_ARG(name));
    return true;
}

static void read_address(GMimeObject *top, struct buf *address)
{
    enum { LONGEST_FROM = 2048 };
    GMimeHeader *header = g_mime_header_list_get_header(g_mime_object_get_header_list(top), "From");
    const char *from = header ? g_mime_header_get_raw_value(header) : NULL;
    InternetAddressList *list =
        from && strlen(from) <= LONGEST_FROM ? internet_address_list_parse(NULL, from) : NULL;
    if (!list)
        return;
    InternetAddress *first = internet_address_list_get_address(list, 0);
    if (INTERNET_ADDRESS_IS_MAILBOX(first))
        buf_add_text(address,
                     internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(first)));
    g_object_unref(list);
}

static bool read_all(GMimeObject *part, struct span body, struct decoded *post, struct error *error)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(part);
    bool read = check_type(part, error) && read_text(part, body, post, error);
    for (int i = 0; read && i < g_mime_header_list_get_count(headers); i++)
        read = read_header(g_mime_header_list_get_header_at(headers, i), part, post, error);
    read_address(part, &post->address);
    return read;
}

bool decode_post(struct span raw, struct decoded *post, struct error *error)
{
    *post = (struct decoded){0};
    if (span_has(span_head(raw, 8), '\0'))
        return error_set(error, EX_DATAERR, "it is UTF-16, or no text at all; save it as UTF-8");
    if (span_has(raw, '\0'))
        return error_set(error, EX_DATAERR, "it holds a NUL octet, which no text does");
    struct buf head = {0};
    bool read = take_head(&head, &raw, error);
    GMimeObject *top = read ? parse_head(buf_span(&head)) : NULL;
    if (top) {
        read = read_all(top, raw, post, error);
        g_object_unref(top);
    } else if (read) {
        read = error_set(error, EX_DATAERR, "its headers cannot be read");
    }
    buf_free(&head);
    return read;
}

void decode_free(struct decoded *post)
{
    struct buf *const all[] = {
        &post->newsgroups, &post->subject,  &post->references, &post->supersedes, &post->control,
        &post->keywords,   &post->language, &post->address,    &post->text,       &post->left_out};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buf_free(all[i]);
}

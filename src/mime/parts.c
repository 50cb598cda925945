#include "mime/parts.h"

#include "base/limits.h"
#include "base/text.h"
#include "mime/charset.h"
#include "mime/flowed.h"
#include "mime/transfer.h"

#include <pthread.h>

/* Thunderbird nests the text of a signed post three deep. */
enum { MOST_DEPTH = 8 };

struct parts_walk {
    struct decoded *post;
    size_t head_octets; /* of all parts so far */
    struct error *error;
};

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

GMimeObject *parts_take_head(struct span *raw, struct error *error)
{
    struct buf head = {0};
    bool taken = take_head(&head, raw, error);
    GMimeObject *top = taken ? parse_head(buf_span(&head)) : NULL;
    if (taken && !top)
        error_set(error, EX_DATAERR, "its headers cannot be read");
    buf_free(&head);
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

static bool add_octets(struct buf *out, GMimeObject *part, struct span body, struct error *error)
{
    return transfer_add_body(
        out, body, span_of(g_mime_object_get_header(part, "Content-Transfer-Encoding")), error);
}

static bool read_text(struct parts_walk *walk, GMimeObject *part, struct span body)
{
    struct decoded *post = walk->post;
    if (post->text.len + body.len > LIMIT_DRAFT_OCTETS)
        return error_set(walk->error, EX_DATAERR,
                         "it is too large, at over %d octets; a post has room for 64 KB",
                         LIMIT_DRAFT_OCTETS);
    struct span charset = span_of(g_mime_object_get_content_type_parameter(part, "charset"));
    struct buf octets = {0}, text = {0}, lines = {0};
    bool read = add_octets(&octets, part, body, walk->error) &&
                charset_add_utf8(&text, buf_span(&octets), charset, "it", walk->error);
    add_lines(&lines, buf_span(&text));
    if (has_parameter(part, "format", "flowed"))
        flowed_add_joined(&post->text, buf_span(&lines), has_parameter(part, "delsp", "yes"));
    else
        buf_add(&post->text, buf_span(&lines));
    post->markdown |= is_type(part, "text", "markdown");
    if (!post->charset.len)
        buf_add(&post->charset, charset);
    buf_free(&octets);
    buf_free(&text);
    buf_free(&lines);
    return read;
}

/* Some readers describe a file by its name, which is not to be sent. */
static bool read_description(struct decoded_file *file, GMimeObject *part, struct error *error)
{
    GMimeHeader *header =
        g_mime_header_list_get_header(g_mime_object_get_header_list(part), "Content-Description");
    if (!header)
        return true;
    char *value = g_mime_utils_header_unfold(g_mime_header_get_raw_value(header));
    bool read = transfer_add_header(&file->description, span_trim(span_of(value)),
                                    "the description of a file", error);
    g_free(value);
    if (file->name.len && strstr(buf_text(&file->description), file->name.data))
        buf_free(&file->description);
    return read;
}

static bool read_file(struct parts_walk *walk, GMimeObject *part, struct span body)
{
    struct decoded_file *file = decode_add_file(walk->post, walk->error);
    if (!file)
        return false;
    const char *encoding = g_mime_object_get_header(part, "Content-Transfer-Encoding");
    char *type = g_mime_content_type_get_mime_type(g_mime_object_get_content_type(part));
    buf_add_text(&file->type, type);
    g_free(type);
    if (GMIME_IS_PART(part))
        buf_add(&file->name, span_of(g_mime_part_get_filename(GMIME_PART(part))));
    /* In all but base64, CRLF is how the file's line ends travel. */
    struct buf lines = {0};
    bool binary = span_is_nocase(span_trim(span_of(encoding)), "base64");
    bool read = add_octets(binary ? &file->octets : &lines, part, body, walk->error);
    for (size_t i = 0; i < lines.len; i++)
        if (lines.data[i] != '\r' || lines.data[i + 1] != '\n')
            buf_add_char(&file->octets, lines.data[i]);
    buf_free(&lines);
    return read && read_description(file, part, walk->error);
}

/* Takes from *rest all before the next line "--BOUNDARY", without the line break before that line.
 * *last says that no part follows. */
static struct span take_until(struct span *rest, const char *boundary, bool *last)
{
    struct span all = *rest;
    size_t len = 0;
    for (struct span line; span_next_line(rest, &line);) {
        struct span after = line;
        if (span_eat(&after, "--") && span_eat(&after, boundary)) {
            *last = span_eat(&after, "--");
            if (!span_trim(after).len)
                return span_head(all, len);
        }
        len = (size_t)(line.data - all.data) + line.len;
    }
    *last = true;
    return all;
}

static bool read_body(struct parts_walk *walk, GMimeObject *part, struct span body, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
static bool read_part(struct parts_walk *walk, struct span raw, int depth)
{
    /* A part that starts with an empty line is plain text. */
    struct span body = raw, first, plain = SPAN("Content-Type: text/plain\n\n");
    bool headless = !span_next_line(&body, &first) || !span_trim(first).len;
    if (!headless)
        body = raw;
    GMimeObject *part = parts_take_head(headless ? &plain : &body, walk->error);
    if (!part)
        return error_wrap(walk->error, "in one of its parts");
    walk->head_octets += raw.len - body.len + 1;
    bool read = walk->head_octets <= LIMIT_DRAFT_HEAD_OCTETS
                    ? read_body(walk, part, body, depth)
                    : error_set(walk->error, EX_DATAERR,
                                "the headers of its parts are too large, at over %d octets",
                                LIMIT_DRAFT_HEAD_OCTETS);
    g_object_unref(part);
    return read;
}

/* The second part of multipart/signed is a signature.  It would not fit the text as we send it, and
 * it would tell whose OpenPGP key or certificate the author has.
 * NOLINTNEXTLINE(misc-no-recursion) */
static bool read_parts(struct parts_walk *walk, GMimeObject *whole, struct span body, int depth)
{
    const char *boundary = g_mime_object_get_content_type_parameter(whole, "boundary");
    bool last = true, is_signed = is_type(whole, "multipart", "signed");
    if (boundary && *boundary)
        take_until(&body, boundary, &last);
    if (last)
        return error_set(walk->error, EX_DATAERR, "it says multipart, but has no parts");
    if (depth == MOST_DEPTH)
        return error_set(walk->error, EX_DATAERR, "its parts are nested over %d deep", MOST_DEPTH);
    for (size_t count = 0; !last; count++) {
        struct span part = take_until(&body, boundary, &last);
        if (is_signed && count == 1)
            walk->post->was_signed = true;
        else if (!read_part(walk, part, depth + 1))
            return false;
    }
    return !span_trim(body).len ||
           error_set(walk->error, EX_DATAERR, "it has text after its last part");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_body(struct parts_walk *walk, GMimeObject *part, struct span body, int depth)
{
    if (is_type(part, "multipart", "encrypted") || is_type(part, "application", "pkcs7-mime"))
        return error_set(walk->error, EX_DATAERR, "your reader has encrypted it; turn that off");
    bool attached = GMIME_IS_PART(part) &&
                    (g_mime_part_is_attachment(GMIME_PART(part)) ||
                     (walk->post->text.len && g_mime_part_get_filename(GMIME_PART(part))));
    if ((is_type(part, "text", "html") && !attached) || is_type(part, "multipart", "alternative") ||
        is_type(part, "multipart", "related"))
        return error_set(walk->error, EX_DATAERR, "it is HTML; post plain text");
    if (is_type(part, "multipart", "*"))
        return read_parts(walk, part, body, depth);
    /* Thunderbird attaches the user's key to what it signs. */
    if (is_type(part, "application", "pgp-keys") && depth > 1) {
        walk->post->was_signed = true;
        return true;
    }
    if (!attached && (is_type(part, "text", "plain") || is_type(part, "text", "markdown")))
        return read_text(walk, part, body);
    return read_file(walk, part, body);
}

bool parts_read(GMimeObject *head, struct span body, struct decoded *post, struct error *error)
{
    struct parts_walk walk = {post, .error = error};
    return read_body(&walk, head, body, 0);
}

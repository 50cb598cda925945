#include "mime/parse.h"

#include "base/limits.h"
#include "base/text.h"

#include <pthread.h>

/* Null unless the leak checker is linked.  GMime never frees a registration that is replaced.
 * NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) void __lsan_disable(void), __lsan_enable(void);

/* Only when a post comes, since most runs of unseen-serve get none. */
static void start_gmime(void)
{
    static const char *const messages[] = {"rfc822", "rfc2822", "global", "news"};
    if (__lsan_disable)
        __lsan_disable();
    g_mime_init();
    /* An attached message is a file like any other. */
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        g_mime_object_register_type("message", messages[i], GMIME_TYPE_PART);
    if (__lsan_enable)
        __lsan_enable();
}

/* A message that was saved in an mbox file starts with "From ADDRESS DATE", which is no header. */
static bool is_mbox_line(struct span line)
{
    struct span first;
    return !span_has(span_trim(line), '\r') && text_next_word(&line, &first) &&
           span_is(first, "From") && !span_starts(text_trim(line), ":");
}

/* A file without any LF was saved with CR for its line ends, as old Macs did. */
static void mend_line_ends(struct span *raw, struct buf *copy)
{
    if (span_has(*raw, '\n') || !span_has(*raw, '\r'))
        return;
    buf_add(copy, *raw);
    for (char *at = copy->data; at < copy->data + copy->len; at++)
        if (*at == '\r')
            *at = '\n';
    *raw = buf_span(copy);
}

/* Skips what editors and mail programs put before the headers.  Empties a line of spaces after the
 * headers, which GMime would take for part of the last one. */
static bool find_head(struct span *raw, struct buf *copy, struct error *error)
{
    struct span rest = *raw, line = {0};
    for (span_eat(&rest, "\uFEFF"), *raw = rest; span_next_line(&rest, &line); *raw = rest)
        if (span_trim(line).len && !is_mbox_line(line))
            break;
    if (!raw->len)
        return error_set(error, EX_DATAERR, "it is empty");
    do {
        if (span_has(line, '\0'))
            return error_set(error, EX_DATAERR, "it is UTF-16, or holds a NUL; save it as UTF-8");
        if (span_has(span_trim(line), '\r'))
            return error_set(error, EX_DATAERR, "a header has a bare CR in it; save it with LF");
        if (raw->len - rest.len > LIMIT_DRAFT_HEAD_OCTETS)
            return error_set(error, EX_DATAERR, "its headers are too large, at over %d octets",
                             LIMIT_DRAFT_HEAD_OCTETS);
    } while (span_next_line(&rest, &line) && span_trim(line).len);
    if (line.len && !span_trim(line).len) {
        struct buf joined = {0};
        buf_add(&joined, span_head(*raw, (size_t)(line.data - raw->data)));
        buf_add(&joined, span_skip(*raw, joined.len + line.len));
        buf_free(copy);
        *copy = joined;
        *raw = buf_span(copy);
    }
    return true;
}

/* GMime builds all parts before we see one, and takes quadratic time over a long header. */
static bool check_part_heads(struct span raw, struct error *error)
{
    size_t octets = 0;
    bool in_head = false, counts = false;
    for (struct span line; span_next_line(&raw, &line);) {
        counts = in_head && (!line.len || span_is_nocase(span_head(line, 8), "Content-") ||
                             (counts && span_has(SPAN(" \t"), line.data[0])));
        octets += counts ? line.len + 4 : 0;
        in_head = line.len && (in_head || (span_starts(line, "--") && !span_only(line, "- ")));
    }
    return octets <= LIMIT_DRAFT_HEAD_OCTETS ||
           error_set(error, EX_DATAERR, "the headers of its parts are too large, at over %d octets",
                     LIMIT_DRAFT_HEAD_OCTETS);
}

static void note_fault(gint64 offset, GMimeParserWarning code, const gchar *name, gpointer data)
{
    struct parsed *parsed = data;
    parsed->is_cut_off |= code == GMIME_WARN_TRUNCATED_MESSAGE;
    if (!parsed->before_fault.data &&
        (code == GMIME_CRIT_INVALID_HEADER_NAME ||
         (code == GMIME_WARN_UNENCODED_8BIT_HEADER && !text_is_ascii(span_of(name)))))
        parsed->before_fault = span_head(parsed->raw, (size_t)offset);
}

static void run_gmime(struct parsed *parsed)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_gmime);
    parsed->borrowed = g_byte_array_new_take((guint8 *)parsed->raw.data, parsed->raw.len);
    GMimeStream *stream = g_mime_stream_mem_new_with_byte_array(parsed->borrowed);
    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream), FALSE);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    GMimeParserOptions *options = g_mime_parser_options_new();
    g_mime_parser_options_set_warning_callback(options, note_fault, parsed);
    parsed->top = g_mime_parser_construct_part(parser, options);
    g_mime_parser_options_free(options);
    g_object_unref(parser);
    g_object_unref(stream);
}

bool parse_post(struct span raw, struct parsed *parsed, struct error *error)
{
    *parsed = (struct parsed){.raw = raw};
    mend_line_ends(&parsed->raw, &parsed->copy);
    if (!find_head(&parsed->raw, &parsed->copy, error) || !check_part_heads(parsed->raw, error))
        return false;
    run_gmime(parsed);
    if (parsed->top && !parsed->before_fault.data)
        return !parsed->is_cut_off || !GMIME_IS_MULTIPART(parsed->top) ||
               error_set(error, EX_DATAERR, "it says multipart, but has no parts, or is cut off");
    size_t number = 1;
    for (struct span line; span_next_line(&parsed->before_fault, &line);)
        number++;
    return error_set(error, EX_DATAERR,
                     "line %zu is no header; a post is Newsgroups: and Subject: lines, an empty "
                     "line, and the text",
                     number);
}

struct span parse_body(const struct parsed *parsed, GMimePart *part)
{
    GMimeDataWrapper *content = g_mime_part_get_content(part);
    if (!content)
        return SPAN("");
    size_t start = (size_t)content->stream->bound_start, end = (size_t)content->stream->bound_end;
    /* GMime is one octet off where a boundary's line and the line before it end differently. */
    struct span after = span_skip(parsed->raw, end);
    if (span_starts(span_skip(after, 1), "\n--") && after.data[0] != '\r')
        end++;
    else if (span_starts(after, "\n--") && end > start && after.data[-1] == '\r' &&
             span_ends(span_head(parsed->raw, start), "\r\n"))
        end--;
    return span_skip(span_head(parsed->raw, end), start);
}

bool parse_has_crlf(const struct parsed *parsed)
{
    struct span rest = parsed->raw, line = {0};
    span_next_field(&rest, '\n', &line);
    return span_ends(line, "\r");
}

void parse_free(struct parsed *parsed)
{
    g_clear_object(&parsed->top);
    if (parsed->borrowed)
        g_byte_array_free(parsed->borrowed, FALSE);
    buf_free(&parsed->copy);
}

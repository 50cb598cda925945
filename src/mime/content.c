#include "mime/content.h"

#include "base/limits.h"
#include "mime/encoded.h"
#include "mime/flowed.h"
#include "mime/part.h"

/* Thunderbird nests the text of a signed post three deep. */
enum { MOST_DEPTH = 8 };

struct content_walk {
    const struct parsed *parsed;
    struct decoded *post;
    struct error *error;
};

static void add_lines(struct buf *out, struct span text)
{
    span_eat(&text, "\uFEFF");
    for (struct span line, part; span_next_line(&text, &line);) {
        while (span_ends(line, "\r"))
            line.len--;
        while (span_next_field(&line, '\r', &part)) {
            buf_add(out, part);
            buf_add_char(out, '\n');
        }
    }
}

/* Exports with fields of a fixed width end their lines in NULs, which are no part of the text. */
static void drop_padding(struct buf *octets)
{
    size_t kept = 0;
    for (size_t i = 0; i <= octets->len; i++) {
        bool ends_line = i == octets->len || span_has(SPAN("\r\n"), octets->data[i]);
        while (ends_line && kept && !octets->data[kept - 1])
            kept--;
        if (i < octets->len)
            octets->data[kept++] = octets->data[i];
    }
    buf_truncate(octets, kept);
}

static bool read_text(struct content_walk *walk, GMimeObject *part, struct span body)
{
    struct decoded *post = walk->post;
    if (post->text.len + body.len > LIMIT_DRAFT_OCTETS)
        return error_set(walk->error, EX_DATAERR,
                         "it is too large, at over %d octets; a post has room for 64 KB",
                         LIMIT_DRAFT_OCTETS);
    struct span charset = part_parameter(part, "charset");
    struct buf octets = {0}, text = {0}, lines = {0};
    bool read = part_add_octets(&octets, part, body, "\n", walk->error);
    if (encoded_is_utf8(charset))
        drop_padding(&octets);
    read = read && encoded_add_text(&text, buf_span(&octets), charset, "it", walk->error);
    add_lines(&lines, buf_span(&text));
    if (span_is_nocase(part_parameter(part, "format"), "flowed"))
        flowed_add_joined(&post->text, buf_span(&lines),
                          span_is_nocase(part_parameter(part, "delsp"), "yes"));
    else
        buf_add(&post->text, buf_span(&lines));
    post->markdown |= part_is(part, "text", "markdown");
    if (!post->charset.len)
        buf_add(&post->charset, charset);
    buf_free(&octets);
    buf_free(&text);
    buf_free(&lines);
    return read;
}

static bool read_part(struct content_walk *walk, GMimeObject *part, int depth);

/* The second part of multipart/signed is a signature.  It would not fit the text as we send it, and
 * it would tell whose OpenPGP key or certificate the author has.
 * NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
static bool read_parts(struct content_walk *walk, GMimeMultipart *whole, int depth)
{
    if (!g_mime_multipart_get_count(whole))
        return error_set(walk->error, EX_DATAERR, "it says multipart, but has no parts");
    if (depth == MOST_DEPTH)
        return error_set(walk->error, EX_DATAERR, "its parts are nested over %d deep", MOST_DEPTH);
    for (int i = 0; i < g_mime_multipart_get_count(whole); i++)
        if (GMIME_IS_MULTIPART_SIGNED(whole) && i == 1)
            walk->post->was_signed = true;
        else if (!read_part(walk, g_mime_multipart_get_part(whole, i), depth + 1))
            return false;
    return !span_trim(span_of(g_mime_multipart_get_epilogue(whole))).len ||
           error_set(walk->error, EX_DATAERR, "it has text after its last part");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_part(struct content_walk *walk, GMimeObject *part, int depth)
{
    if (part_is(part, "multipart", "encrypted") || GMIME_IS_APPLICATION_PKCS7_MIME(part))
        return error_set(walk->error, EX_DATAERR, "your reader has encrypted it; turn that off");
    bool attached = GMIME_IS_PART(part) &&
                    (g_mime_part_is_attachment(GMIME_PART(part)) ||
                     (walk->post->text.len && g_mime_part_get_filename(GMIME_PART(part))));
    if ((part_is(part, "text", "html") && !attached) || part_is(part, "multipart", "alternative") ||
        part_is(part, "multipart", "related"))
        return error_set(walk->error, EX_DATAERR, "it is HTML; post plain text");
    if (GMIME_IS_MULTIPART(part))
        return read_parts(walk, GMIME_MULTIPART(part), depth);
    /* Thunderbird attaches the user's key to what it signs. */
    if (part_is(part, "application", "pgp-keys") && depth > 1) {
        walk->post->was_signed = true;
        return true;
    }
    struct span body = parse_body(walk->parsed, GMIME_PART(part));
    if (!attached && (part_is(part, "text", "plain") || part_is(part, "text", "markdown")))
        return read_text(walk, part, body);
    struct decoded_file *file = decode_add_file(walk->post, walk->error);
    return file && part_read_file(file, part, body, parse_has_crlf(walk->parsed), walk->error);
}

bool content_read(const struct parsed *parsed, struct decoded *post, struct error *error)
{
    return read_part(&(struct content_walk){parsed, post, error}, parsed->top, 0);
}

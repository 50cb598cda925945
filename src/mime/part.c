#include "mime/part.h"

#include "base/limits.h"
#include "base/text.h"
#include "files/type.h"
#include "mime/encoded.h"

/* Of a body.  They hold enough of a file to tell whether it is a picture. */
enum { TELLING_OCTETS = 1024 };

enum { NAME_CHARACTERS = 40 };

bool part_is(GMimeObject *part, const char *type, const char *subtype)
{
    return g_mime_content_type_is_type(g_mime_object_get_content_type(part), type, subtype);
}

struct span part_parameter(GMimeObject *part, const char *name)
{
    return span_of(g_mime_object_get_content_type_parameter(part, name));
}

static GMimeContentEncoding encoding_of(GMimeObject *part)
{
    return g_mime_part_get_content_encoding(GMIME_PART(part));
}

bool part_add_octets(struct buf *out, GMimeObject *part, struct span body, const char *newline,
                     struct error *error)
{
    const char *name = g_mime_object_get_header(part, "Content-Transfer-Encoding");
    if (encoding_of(part) == GMIME_CONTENT_ENCODING_DEFAULT && name && *name)
        return error_set(error, EX_DATAERR, "its transfer encoding, %.40s, is unknown", name);
    return encoded_add_body(out, body, encoding_of(part), newline, error);
}

static bool is_patch(GMimeObject *part)
{
    return part_is(part, "*", "x-patch") || part_is(part, "*", "x-diff");
}

/* Gnus sends patches and Lisp as text too, under "application". */
static bool is_labelled_text(GMimeObject *part)
{
    return part_is(part, "text", "*") || part_is(part, "message", "*") || is_patch(part) ||
           part_is(part, "*", "emacs-lisp") || part_is(part, "*", "x-emacs-lisp");
}

/* What a line break in the body stands for in the file; NULL for itself.  The lines of a text
 * travel with CRLF, and are taken to have had LF.  In any other file a line break is the two octets
 * CR and LF (RFC 2045 section 6.7). */
static const char *newline_of(GMimeObject *part, struct span body, bool has_crlf)
{
    if (encoding_of(part) == GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE)
        return is_labelled_text(part) ? "\n" : "\r\n";
    return has_crlf && encoding_of(part) != GMIME_CONTENT_ENCODING_BINARY &&
                   (is_labelled_text(part) || type_of(body).family == TYPE_TEXT)
               ? "\n"
               : NULL;
}

/* This comes before the decoding, so that a file which cannot be sent is not in memory twice.  A
 * picture may be larger than other files, since it is made anew. */
static bool check_size(GMimeObject *part, struct span body, struct error *error)
{
    size_t octets = body.len > BLOB_MAX_OCTETS ? encoded_least_octets(body, encoding_of(part)) : 0;
    if (octets <= BLOB_MAX_OCTETS)
        return true;
    struct buf start = {0};
    struct error cut_short;
    (void)!part_add_octets(&start, part, span_head(body, TELLING_OCTETS), "\r\n", &cut_short);
    struct file_type type = type_of(buf_span(&start));
    buf_free(&start);
    bool is_picture = type_is_picture(type) || type.family == TYPE_HEIF;
    int most = is_picture ? LIMIT_PICTURE_OCTETS : BLOB_MAX_OCTETS;
    return octets <= (size_t)most ||
           error_set(error, EX_DATAERR, "it is too large: a %s can have at most %d MiB",
                     is_picture ? "picture" : "file", most >> 20);
}

/* The network has no place for a file's charset, and readers are told that text is UTF-8.  A patch
 * must match the octets of what it changes, and HTML and XML name their own charset. */
static bool convert_text(struct buf *octets, GMimeObject *part, struct error *error)
{
    struct span charset = part_parameter(part, "charset"), given = buf_span(octets);
    if (!part_is(part, "text", "*") || is_patch(part) || part_is(part, "text", "html") ||
        part_is(part, "text", "xml") || encoded_is_utf8(charset) ||
        (text_is_utf8(given) && !text_is_ascii(given) && !span_has(given, '\0')))
        return true;
    struct buf text = {0};
    bool converted = encoded_add_text(&text, given, charset, "it", error);
    buf_free(octets);
    *octets = text;
    return converted;
}

/* Some readers describe a file by its name, which is not to be sent. */
static bool read_description(struct decoded_file *file, GMimeObject *part, struct error *error)
{
    GMimeHeader *header =
        g_mime_header_list_get_header(g_mime_object_get_header_list(part), "Content-Description");
    if (!header)
        return true;
    char *value = g_mime_utils_header_unfold(g_mime_header_get_raw_value(header));
    bool read = encoded_add_header(&file->description, value, "its description", error);
    g_free(value);
    if (file->name.len && strstr(buf_text(&file->description), file->name.data))
        buf_free(&file->description);
    return read;
}

bool part_read_file(struct decoded_file *file, GMimeObject *part, struct span body, bool has_crlf,
                    struct error *error)
{
    char *type = g_mime_content_type_get_mime_type(g_mime_object_get_content_type(part));
    buf_add_text(&file->type, type);
    g_free(type);
    buf_add(&file->name, span_of(g_mime_part_get_filename(GMIME_PART(part))));
    return (check_size(part, body, error) &&
            part_add_octets(&file->octets, part, body, newline_of(part, body, has_crlf), error) &&
            convert_text(&file->octets, part, error) && read_description(file, part, error)) ||
           error_wrap(error, "cannot attach %.*s",
                      SPAN_ARG(file->name.len ? text_head(buf_span(&file->name), NAME_CHARACTERS)
                                              : SPAN("a file")));
}

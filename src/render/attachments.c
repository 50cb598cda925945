#include "render/attachments.h"

#include "article/marks.h"
#include "base/commands.h"
#include "base/text.h"
#include "files/name.h"
#include "files/store.h"

#include <openssl/evp.h>

#define LINE MARK_FOOTER_LINE " "

enum { OCTETS_PER_LINE = 57, BASE64_WIDTH = 76 }; /* RFC 2045 section 6.8 */

/* False if the headers are not in order; the article then has no files. */
static bool find_files(const struct view *view, struct attachments *found)
{
    const struct article *article = &view->held.article;
    found->file_count = 0;
    if (!article->blobs.data)
        return true;
    const struct manifest *manifest = groups_manifest(view->spool, view->group);
    return attached_parse(article, manifest ? json_object_get(manifest->json, "attachments") : NULL,
                          found);
}

static void add_name(struct buf *out, const struct attached *file)
{
    text_add_line(out, *file->stated_name ? span_of(file->stated_name) : SPAN("no name"));
}

static void add_file_lines(struct buf *footer, const struct attached *file, struct span alt,
                           bool held)
{
    buf_add_text(footer, held ? LINE "Attachment: " : LINE "Attachment, not fetched: ");
    add_name(footer, file);
    buf_add_text(footer, " (");
    text_add_line(footer, span_of(file->stated_type));
    buf_add_text(footer, ", ");
    attached_add_size(footer, file->size);
    buf_add_text(footer, ")\r\n");
    if (name_has_path(span_of(file->stated_name)))
        buf_add_text(footer,
                     LINE "  That name is unsafe, since it has a path, which is not used.\r\n");
    struct buf words = {0};
    attachment_add_text(&words, alt);
    if (words.len) {
        /* The quotation marks keep the author's words from passing for ours. */
        buf_add_text(footer, LINE "  \"");
        text_add_line(footer, text_head(buf_span(&words), 300));
        buf_add_text(footer, "\"\r\n");
    }
    buf_free(&words);
}

void attachments_add_footer(struct buf *footer, struct rendering *rendering,
                            const struct view *view)
{
    struct attachments found;
    const char *state_dir = view->viewer->state_dir;
    bool any_missing = false;
    if (!find_files(view, &found))
        buf_add_text(footer, LINE "Its attachments are described wrongly, and are left out.\r\n");
    for (size_t i = 0; i < found.file_count; i++) {
        struct attached file = attached_of(&found, i);
        bool held = state_dir && store_has(state_dir, &file.blob.id);
        add_file_lines(footer, &file, found.files[i].alt, held);
        any_missing = any_missing || !held;
        rendering->unfetched_count += !held;
        if (held && rendering->file_count < COUNT_OF(rendering->files)) {
            rendering->files[rendering->file_count++] = file;
            rendering->state_dir = state_dir;
        }
    }
    if (any_missing)
        buf_printf(footer, LINE "To fetch, run: %s --article '%s'\r\n", commands_pull(),
                   msgid_format(&view->row.id).text);
}

static void add_boundary(struct buf *out, const struct rendering *rendering, const char *end)
{
    buf_printf(out, "\r\n--%s%s\r\n", rendering->boundary, end);
}

static void add_text_head(struct buf *out, const struct rendering *rendering, bool quoted)
{
    add_boundary(out, rendering, "");
    buf_printf(out,
               "Content-Type: text/plain; charset=UTF-8\r\nContent-Transfer-Encoding: %s\r\n\r\n",
               quoted ? "quoted-printable" : "8bit");
}

/* name is safe, so it needs no quoting but RFC 2231's for what is not ASCII. */
static void add_file_head(struct buf *out, const struct rendering *rendering, struct file_type type,
                          struct span name)
{
    add_boundary(out, rendering, "");
    buf_printf(out, "Content-Type: %s%s\r\nContent-Disposition: %s;\r\n filename", type.media,
               type.family == TYPE_TEXT ? "; charset=UTF-8" : "",
               type_is_picture(type) && !rendering->warnings ? "inline" : "attachment");
    if (text_is_ascii(name)) {
        buf_printf(out, "=\"%.*s\"", SPAN_ARG(name));
    } else {
        buf_add_text(out, "*=UTF-8''");
        for (size_t i = 0; i < name.len; i++) {
            unsigned char octet = (unsigned char)name.data[i];
            if (octet < 0x80)
                buf_add_char(out, (char)octet);
            else
                buf_printf(out, "%%%02X", octet);
        }
    }
    buf_add_text(out, "\r\nContent-Transfer-Encoding: base64\r\n\r\n");
}

static size_t base64_length(size_t octets)
{
    return (octets + 2) / 3 * 4;
}

static void add_base64(struct buf *out, struct span octets)
{
    for (; octets.len; octets = span_skip(octets, OCTETS_PER_LINE)) {
        struct span line = span_head(octets, OCTETS_PER_LINE);
        char text[BASE64_WIDTH + 1];
        EVP_EncodeBlock((unsigned char *)text, (const unsigned char *)line.data, (int)line.len);
        buf_add(out, span_make(text, base64_length(line.len)));
        buf_add(out, SPAN("\r\n"));
    }
}

void attachments_count(struct rendering *rendering)
{
    struct buf heads = {0}, name = {0};
    add_text_head(&heads, rendering, rendering->is_quoted_printable);
    for (size_t i = 0; i < rendering->file_count; i++) {
        const struct attached *file = &rendering->files[i];
        struct file_type type = type_as_stated(span_of(file->stated_type));
        size_t lines = ((size_t)file->size + OCTETS_PER_LINE - 1) / OCTETS_PER_LINE;
        buf_truncate(&name, 0);
        name_add_safe(&name, span_of(file->stated_name), type.extension, file->number);
        add_file_head(&heads, rendering, type, buf_span(&name));
        rendering->body_octets += base64_length((size_t)file->size) + 2 * lines;
        rendering->body_lines += lines;
    }
    add_boundary(&heads, rendering, "--");
    rendering->body_octets += heads.len;
    for (struct span rest = buf_span(&heads), line; span_next_line(&rest, &line);)
        rendering->body_lines++;
    buf_free(&heads);
    buf_free(&name);
}

/* What is wrong with our own copy may name the state folder, which is not for a reader. */
static void add_objection(struct buf *out, const struct attached *file, const struct error *error)
{
    buf_add_text(out, LINE "Attachment withheld: ");
    add_name(out, file);
    if (error->status == EX_IOERR)
        buf_printf(out, ": it cannot be read here; run %s check.", commands_ctl());
    else
        buf_printf(out, ": %s.", error->text);
}

void attachments_add_body(struct buf *out, const struct rendering *rendering)
{
    bool multipart = *rendering->boundary;
    if (multipart)
        add_text_head(out, rendering, rendering->is_quoted_printable);
    buf_add(out, rendering_body_as_sent(rendering));
    for (size_t i = 0; multipart && i < rendering->file_count; i++) {
        struct loaded loaded;
        struct error error;
        if (attached_load(rendering->state_dir, &rendering->files[i], &loaded, &error)) {
            add_file_head(out, rendering, loaded.type, buf_span(&loaded.name));
            add_base64(out, buf_span(&loaded.octets));
        } else {
            add_text_head(out, rendering, false);
            add_objection(out, &rendering->files[i], &error);
            buf_add_text(out, "\r\n");
        }
        attached_release(&loaded);
    }
    if (multipart)
        add_boundary(out, rendering, "--");
}

void attachments_add_objections(struct buf *out, const struct rendering *rendering)
{
    for (size_t i = 0; i < rendering->file_count; i++) {
        struct loaded loaded;
        struct error error;
        if (!attached_load(rendering->state_dir, &rendering->files[i], &loaded, &error)) {
            add_objection(out, &rendering->files[i], &error);
            buf_add_char(out, '\n');
        }
        attached_release(&loaded);
    }
}

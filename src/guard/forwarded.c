#include "guard/forwarded.h"

#include "article/marks.h"
#include "guard/undo.h"
#include "mime/decode.h"
#include "render/header.h"

enum { LONGEST_HEADER = 4096 };

/* Takes a line and those that continue it, each with its end. */
static bool next_header(struct span *rest, struct span *header)
{
    struct span all = *rest, line;
    if (!span_next_line(rest, &line))
        return false;
    while (span_trim(line).len && (span_starts(*rest, " ") || span_starts(*rest, "\t")))
        span_next_line(rest, &line);
    *header = span_head(all, all.len - rest->len);
    return true;
}

/* Takes the lines up to an empty one, and that. */
static bool next_paragraph(struct span *rest, struct span *paragraph)
{
    struct span all = *rest, line;
    while (span_next_line(rest, &line) && line.len)
        continue;
    *paragraph = span_head(all, all.len - rest->len);
    return paragraph->len;
}

/* Sets value if header has that name. */
static bool read_header(struct span header, const char *name, struct buf *value)
{
    struct span found;
    buf_truncate(value, 0);
    if (header.len > LONGEST_HEADER || !span_next_field(&header, ':', &found) ||
        !span_is_nocase(found, name))
        return false;
    decode_add_header(value, header);
    return true;
}

struct served_from {
    struct span name, address;
};

/* "Ada~4zq4" <ADDRESS>, with or without the quotation marks. */
static bool parse_from(struct span value, struct served_from *from)
{
    const char *open = value.len ? memrchr(value.data, '<', value.len) : NULL;
    if (!open || !span_ends(value, ">"))
        return false;
    from->name = span_trim(span_head(value, (size_t)(open - value.data)));
    from->address = span_make(open + 1, value.len - (size_t)(open - value.data) - 2);
    if (span_ends(from->name, "\"") && span_eat(&from->name, "\"") && from->name.len)
        from->name.len--;
    return true;
}

static bool is_served_head(struct span paragraph)
{
    struct buf value = {0};
    struct served_from from;
    bool served = false;
    for (struct span header; !served && next_header(&paragraph, &header);)
        if (read_header(header, "From", &value))
            served = parse_from(buf_span(&value), &from) &&
                     (header_ends_in_tag(from.name) || span_ends(from.address, "@" MARK_DOMAIN));
        else if (read_header(header, "Path", &value))
            served = span_starts(buf_span(&value), "unseen!");
    buf_free(&value);
    return served;
}

bool forwarded_is_served(struct span text)
{
    for (struct span paragraph; next_paragraph(&text, &paragraph);)
        if (is_served_head(paragraph))
            return true;
    return false;
}

static const char *end_of(struct span header)
{
    return span_ends(header, "\r\n") ? "\r\n" : "\n";
}

/* A contact's name starts with "~", and only the user's own posts have a real address. */
static void add_from(struct buf *out, struct span header, struct served_from from, const char *user)
{
    bool is_contact = span_starts(from.name, "~") && header_ends_in_tag(from.name);
    bool is_own = !span_ends(from.address, "@" MARK_DOMAIN);
    const char *open = memrchr(header.data, '<', header.len);
    if (!is_contact && !is_own) {
        buf_add(out, header);
        return;
    }
    if (is_contact || !open)
        buf_printf(out, "From: \"%.*s\" ",
                   SPAN_ARG(span_skip(from.name, from.name.len - HEADER_TAG_LENGTH)));
    else
        buf_add(out, span_head(header, (size_t)(open - header.data)));
    if (is_own)
        buf_printf(out, "<%s@" MARK_DOMAIN ">%s", user, end_of(header));
    else
        buf_printf(out, "<%.*s>%s", SPAN_ARG(from.address), end_of(header));
}

/* A letter's recipients are served under the user's names for them, and the user under the real
 * address.  Only the network's addresses stay. */
static void add_recipients(struct buf *out, struct span header, const char *user)
{
    struct span rest = header, name = {0};
    span_next_field(&rest, ':', &name);
    buf_printf(out, "%.*s:", SPAN_ARG(name));
    const char *separator = " ";
    for (struct span word; span_next_word(&rest, &word);) {
        if (!span_has(word, '@'))
            continue;
        span_eat(&word, "<");
        word.len -= span_ends(word, ",");
        word.len -= span_ends(word, ">");
        if (span_ends(word, "@" MARK_DOMAIN))
            buf_printf(out, "%s%.*s", separator, SPAN_ARG(word));
        else
            buf_printf(out, "%s%s@" MARK_DOMAIN, separator, user);
        separator = span_ends(header, "\r\n") ? ",\r\n " : ",\n ";
    }
    buf_add_text(out, end_of(header));
}

static void add_subject(struct buf *out, struct span header, struct buf *subject)
{
    size_t len = subject->len;
    undo_marks(subject, SPAN(""));
    if (subject->len == len) {
        buf_add(out, header);
        return;
    }
    buf_add_text(out, "Subject: ");
    if (memmem(header.data, header.len, "=?", 2))
        header_add_encoded(out, buf_span(subject));
    else
        buf_add(out, buf_span(subject));
    buf_add_text(out, end_of(header));
}

/* "From ADDRESS Sat Dec 26 16:25:00 2026" starts each article of an mbox file. */
static bool is_mbox_line(struct span line)
{
    line = span_trim(line);
    return span_starts(line, "From ") && span_has(line, ':') &&
           span_only(span_skip(line, line.len - 4), "0123456789");
}

/* Our Date is in UTC, so any other is the reader's. */
static bool is_local(struct span header, struct buf *value)
{
    if (read_header(header, "Date", value))
        return !strstr(buf_text(value), " +0000");
    return read_header(header, "Xref", value);
}

static void add_head(struct buf *out, struct span head, const char *user)
{
    struct buf value = {0};
    struct served_from from;
    for (struct span rest = head, header; next_header(&rest, &header);) {
        if (header.data == head.data && is_mbox_line(header))
            buf_printf(out, "From unseen Thu Jan  1 00:00:00 1970%s", end_of(header));
        else if (read_header(header, "From", &value) && parse_from(buf_span(&value), &from))
            add_from(out, header, from, user);
        else if (span_starts(header, "To:") || span_starts(header, "Bcc:"))
            add_recipients(out, header, user);
        else if (read_header(header, "Subject", &value))
            add_subject(out, header, &value);
        else if (!is_local(header, &value))
            buf_add(out, header);
    }
    buf_free(&value);
}

void forwarded_undo(struct buf *text, const char *user)
{
    if (!forwarded_is_served(buf_span(text)))
        return;
    struct buf kept = {0};
    for (struct span rest = buf_span(text), paragraph; next_paragraph(&rest, &paragraph);)
        if (is_served_head(paragraph))
            add_head(&kept, paragraph, user);
        else
            buf_add(&kept, paragraph);
    buf_free(text);
    *text = kept;
    if (memmem(text->data, text->len, MARK_FOOTER, strlen(MARK_FOOTER)))
        undo_footers(text);
}

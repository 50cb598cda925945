#include "render/rendering.h"

#include "base/clock.h"
#include "render/header.h"

#include <string.h>

/* Our name in Path and Xref, which is never the machine's. */
#define SERVER "unseen"

/* RFC 2047 section 2 and RFC 5322 section 2.1.1 */
enum { ENCODED_WIDTH = 76, PLAIN_WIDTH = 998 };

static const char *const field_names[FIELD_COUNT] = {
    "Subject",          "From", "Date", "Message-ID", "References", "Newsgroups", "Keywords",
    "Content-Language", "Xref"};

static const char fixed_headers[] = "Path: " SERVER "!not-for-mail\r\n"
                                    "MIME-Version: 1.0\r\n"
                                    "Content-Type: text/plain; charset=UTF-8\r\n"
                                    "Content-Transfer-Encoding: 8bit\r\n";

void rendering_free(struct rendering *rendering)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        buf_free(&rendering->fields[i]);
        buf_free(&rendering->encoded[i]);
    }
    buf_free(&rendering->body);
    buf_free(&rendering->head);
}

struct group_id rendering_group_name(const struct style *style, const char *group)
{
    struct group_id name = {{0}};
    memcpy(name.text, group, strnlen(group, GROUP_ID_MAX));
    char *at = style->dotted_names ? strchr(name.text, '@') : NULL;
    if (at)
        *at = '.';
    return name;
}

/* printf would take a twentieth of the time of an overview line. */
static void add_number(struct buf *out, size_t number)
{
    char digits[20], *start = digits + sizeof digits;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    buf_add(out, span_make(start, (size_t)(digits + sizeof digits - start)));
}

void rendering_add_xref(struct rendering *rendering, const char *group, uint32_t number)
{
    struct buf *xref = &rendering->fields[FIELD_XREF];
    buf_add(xref, xref->len ? SPAN(" ") : SPAN(SERVER " "));
    buf_add_text(xref, group);
    buf_add_char(xref, ':');
    add_number(xref, number);
}

void rendering_start(struct rendering *rendering, const struct style *style, const char *group,
                     uint32_t number, const struct msgid *id, int64_t date)
{
    struct buf *fields = rendering->fields;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        buf_truncate(&fields[i], 0);
        buf_truncate(&rendering->encoded[i], 0);
    }
    buf_truncate(&rendering->body, 0);
    buf_truncate(&rendering->head, 0);
    rendering->body_octets = rendering->body_lines = 0;
    struct group_id name = rendering_group_name(style, group);
    buf_add_text(&fields[FIELD_NEWSGROUPS], name.text);
    buf_add_text(&fields[FIELD_MESSAGE_ID], msgid_format(id).text);
    buf_add_text(&fields[FIELD_DATE], clock_format_header(date).text);
    if (number)
        rendering_add_xref(rendering, name.text, number);
}

static void add_address(struct buf *out, struct span address)
{
    buf_add(out, SPAN(" <"));
    buf_add(out, address);
    buf_add_char(out, '>');
}

void rendering_set_from(struct rendering *rendering, const struct style *style, struct span name,
                        struct span address)
{
    struct buf *plain = &rendering->fields[FIELD_FROM];
    buf_add_char(plain, '"');
    buf_add(plain, name);
    buf_add_char(plain, '"');
    add_address(plain, address);
    if (style->utf8_headers || !header_needs_encoding(name))
        return;
    header_add_encoded(&rendering->encoded[FIELD_FROM], name);
    add_address(&rendering->encoded[FIELD_FROM], address);
}

void rendering_add_text(struct rendering *rendering, struct span lines)
{
    buf_add(&rendering->body, lines);
    rendering->body_octets += lines.len;
    for (struct span line; span_next_line(&lines, &line);)
        rendering->body_lines++;
}

static struct span as_sent(const struct rendering *rendering, size_t field)
{
    const struct buf *encoded = &rendering->encoded[field];
    return buf_span(encoded->len ? encoded : &rendering->fields[field]);
}

static void encode(struct rendering *rendering, enum field field)
{
    struct span text = buf_span(&rendering->fields[field]);
    if (header_needs_encoding(text))
        header_add_encoded(&rendering->encoded[field], text);
}

void rendering_finish(struct rendering *rendering, const struct style *style)
{
    if (!style->utf8_headers) {
        encode(rendering, FIELD_SUBJECT);
        encode(rendering, FIELD_KEYWORDS);
    }
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (rendering->fields[i].len)
            header_add_folded(&rendering->head, span_of(field_names[i]), as_sent(rendering, i),
                              rendering->encoded[i].len ? ENCODED_WIDTH : PLAIN_WIDTH);
    buf_add(&rendering->head, span_make(fixed_headers, sizeof fixed_headers - 1));
}

size_t rendering_size(const struct rendering *rendering)
{
    return rendering->head.len + 2 + rendering->body_octets;
}

void rendering_add_overview(struct buf *out, const struct rendering *rendering)
{
    for (size_t i = 0; i <= FIELD_REFERENCES; i++) {
        buf_add_char(out, '\t');
        buf_add(out, as_sent(rendering, i));
    }
    buf_add_char(out, '\t');
    add_number(out, rendering_size(rendering));
    buf_add_char(out, '\t');
    add_number(out, rendering->body_lines);
    buf_add(out, SPAN("\tXref: "));
    buf_add(out, as_sent(rendering, FIELD_XREF));
}

void rendering_add_value(struct buf *out, const struct rendering *rendering, struct span name,
                         bool encoded)
{
    /* The overview calls these two by their old names. */
    if (span_is_nocase(name, ":bytes") || span_is_nocase(name, "Bytes"))
        add_number(out, rendering_size(rendering));
    if (span_is_nocase(name, ":lines") || span_is_nocase(name, "Lines"))
        add_number(out, rendering->body_lines);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (span_is_nocase(name, field_names[i]))
            buf_add(out, encoded ? as_sent(rendering, i) : buf_span(&rendering->fields[i]));
    for (struct span rest = span_of(fixed_headers), line, found; span_next_line(&rest, &line);)
        if (span_next_field(&line, ':', &found) && !span_compare_nocase(found, name))
            buf_add(out, span_trim(line));
}

void rendering_add_for_terminal(struct buf *out, const struct rendering *rendering)
{
    for (size_t i = 0; i < FIELD_XREF; i++)
        if (rendering->fields[i].len)
            buf_printf(out, "%s: %s\n", field_names[i], buf_text(&rendering->fields[i]));
    buf_add_char(out, '\n');
    for (struct span rest = buf_span(&rendering->body), line; span_next_line(&rest, &line);)
        buf_printf(out, "%.*s\n", SPAN_ARG(line));
}

#include "render/rendering.h"

#include "base/clock.h"
#include "render/attachments.h"
#include "render/header.h"
#include "spool/overview.h"

#include <stdio.h>
#include <string.h>

/* Our name in Path and Xref, which is never the machine's. */
#define SERVER "unseen"

/* RFC 2047 section 2 and RFC 5322 section 2.1.1 */
enum { ENCODED_WIDTH = 76, PLAIN_WIDTH = 998 };

enum {
    /* What an overview line has beside its fields: three numbers, the tabs and "Xref: ". */
    OVERVIEW_OVERHEAD = 3 * 10 + 8 + 6,
    /* References may always keep the root and the parent, in two versions each. */
    LEAST_REFERENCES = 4 * (MSGID_LENGTH + 1),
};

static const char *const field_names[FIELD_COUNT] = {
    "Subject", "From",       "Date",     "Message-ID",       "References",   "To",
    "Bcc",     "Newsgroups", "Keywords", "Content-Language", "Organization", "Xref"};

#define FIRST_FIXED_HEADERS "Path: " SERVER "!not-for-mail\r\nMIME-Version: 1.0\r\n"
#define FIXED_HEADERS(encoding)                                                                    \
    SPAN(FIRST_FIXED_HEADERS "Content-Type: text/plain; charset=UTF-8\r\n"                         \
                             "Content-Transfer-Encoding: " encoding "\r\n")

static struct span fixed_headers(const struct rendering *rendering)
{
    if (*rendering->boundary)
        return buf_span(&rendering->multipart_headers);
    return rendering->is_quoted_printable ? FIXED_HEADERS("quoted-printable")
                                          : FIXED_HEADERS("8bit");
}

void rendering_free(struct rendering *rendering)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        buf_free(&rendering->fields[i]);
        buf_free(&rendering->encoded[i]);
    }
    buf_free(&rendering->body);
    buf_free(&rendering->encoded_body);
    buf_free(&rendering->head);
    buf_free(&rendering->multipart_headers);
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
    rendering->is_quoted_printable = false;
    rendering->file_count = rendering->unfetched_count = 0;
    *rendering->boundary = '\0';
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

void rendering_add_mailbox(struct rendering *rendering, enum field field, const struct style *style,
                           struct span name, struct span address)
{
    struct buf *plain = &rendering->fields[field], *encoded = &rendering->encoded[field];
    buf_add_text(plain, plain->len ? ", " : "");
    size_t start = plain->len;
    if (name.len)
        buf_printf(plain, "\"%.*s\" <%.*s>", SPAN_ARG(name), SPAN_ARG(address));
    else
        buf_add(plain, address);
    buf_add_text(encoded, encoded->len ? ", " : "");
    if (style->utf8_headers || !name.len || !header_needs_encoding(name)) {
        buf_add(encoded, span_skip(buf_span(plain), start));
    } else {
        header_add_encoded(encoded, name);
        add_address(encoded, address);
    }
}

void rendering_add_text(struct rendering *rendering, struct span lines)
{
    buf_add(&rendering->body, lines);
    rendering->body_octets += lines.len;
    for (struct span line; span_next_line(&lines, &line); rendering->body_lines++)
        rendering->is_quoted_printable |= line.len > OVERVIEW_LONGEST_LINE;
}

/* A transfer encoding shortens the lines and changes no octet of the text, which an edit of one's
 * own post relies on.  GMime's encoder would write the lines with LF. */
static void encode_body(struct rendering *rendering)
{
    struct buf *out = &rendering->encoded_body;
    buf_truncate(out, 0);
    for (struct span rest = buf_span(&rendering->body), line; span_next_line(&rest, &line);) {
        for (size_t i = 0, start = out->len; i < line.len; i++) {
            unsigned char octet = (unsigned char)line.data[i];
            if (out->len - start > ENCODED_WIDTH - sizeof "=00") {
                buf_add(out, SPAN("=\r\n"));
                start = out->len;
                rendering->body_lines++;
            }
            if ((octet > ' ' || (octet == ' ' && i + 1 < line.len)) && octet <= '~' &&
                octet != '=') {
                buf_add_char(out, (char)octet);
            } else {
                const char *digits = "0123456789ABCDEF";
                buf_add(out, span_make((char[]){'=', digits[octet >> 4], digits[octet & 15]}, 3));
            }
        }
        buf_add(out, SPAN("\r\n"));
    }
    rendering->body_octets = out->len;
}

struct span rendering_body_as_sent(const struct rendering *rendering)
{
    return buf_span(rendering->is_quoted_printable ? &rendering->encoded_body : &rendering->body);
}

static struct span as_sent(const struct rendering *rendering, size_t field)
{
    const struct buf *encoded = &rendering->encoded[field];
    return buf_span(encoded->len ? encoded : &rendering->fields[field]);
}

static void encode(struct rendering *rendering, const struct style *style, enum field field)
{
    struct span text = buf_span(&rendering->fields[field]);
    if (style->utf8_headers ? text.len > HEADER_LONGEST_PLAIN : header_needs_encoding(text))
        header_add_encoded(&rendering->encoded[field], text);
}

/* The room that the other fields of an overview line leave to this one. */
static size_t room_in_overview(const struct rendering *rendering, enum field field)
{
    size_t taken = OVERVIEW_OVERHEAD + rendering->fields[FIELD_XREF].len;
    for (size_t i = 0; i <= FIELD_REFERENCES; i++)
        taken += i == field ? 0 : as_sent(rendering, i).len;
    return taken < PLAIN_WIDTH ? PLAIN_WIDTH - taken : 0;
}

/* Drops references from the middle, as RFC 5537 section 3.4.4 has it. */
static void shorten_references(struct rendering *rendering)
{
    struct buf *references = &rendering->fields[FIELD_REFERENCES];
    if (references->len <= LEAST_REFERENCES)
        return;
    size_t room = room_in_overview(rendering, FIELD_REFERENCES);
    if (room < LEAST_REFERENCES)
        room = LEAST_REFERENCES;
    if (references->len <= room)
        return;
    struct span rest = buf_span(references), word;
    size_t head = 0;
    for (int i = 0; i < 2 && span_next_field(&rest, ' ', &word) && head + word.len < room / 2; i++)
        head += word.len + 1;
    rest = span_skip(buf_span(references), head);
    while (head + rest.len > room && span_has(rest, ' '))
        span_next_field(&rest, ' ', &word);
    memmove(references->data + head, rest.data, rest.len);
    buf_truncate(references, head + rest.len);
}

/* The boundary is made of the Message-ID, which is a hash of the text and so cannot stand in it. */
static void make_multipart(struct rendering *rendering)
{
    struct span rest = span_skip(buf_span(&rendering->fields[FIELD_MESSAGE_ID]), 1), hash = {0};
    span_next_field(&rest, '@', &hash);
    snprintf(rendering->boundary, sizeof rendering->boundary, "=_%.*s", SPAN_ARG(hash));
    buf_truncate(&rendering->multipart_headers, 0);
    buf_printf(&rendering->multipart_headers,
               FIRST_FIXED_HEADERS "Content-Type: multipart/mixed; boundary=\"%s\"\r\n"
                                   "Content-Transfer-Encoding: 8bit\r\n",
               rendering->boundary);
    attachments_count(rendering);
}

void rendering_finish(struct rendering *rendering, const struct style *style)
{
    encode(rendering, style, FIELD_SUBJECT);
    encode(rendering, style, FIELD_KEYWORDS);
    shorten_references(rendering);
    if (rendering->is_quoted_printable)
        encode_body(rendering);
    if (rendering->file_count && style->with_files)
        make_multipart(rendering);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (rendering->fields[i].len)
            header_add_folded(&rendering->head, span_of(field_names[i]), as_sent(rendering, i),
                              rendering->encoded[i].len ? ENCODED_WIDTH : PLAIN_WIDTH);
    buf_add(&rendering->head, fixed_headers(rendering));
}

static size_t article_octets(const struct rendering *rendering)
{
    return rendering->head.len + 2 + rendering->body_octets;
}

/* As much of a field as fits room: whole encoded words, or else whole characters. */
static struct span start_of(const struct rendering *rendering, size_t field, size_t room)
{
    struct span value = as_sent(rendering, field);
    if (value.len <= room)
        return value;
    bool in_words = rendering->encoded[field].len;
    while (room && (in_words ? value.data[room] != ' ' : (value.data[room] & 0xc0) == 0x80))
        room--;
    return span_head(value, room);
}

void rendering_add_overview(struct buf *out, const struct rendering *rendering)
{
    /* The subject gives way to keep the line short enough, and if that will not do, the name. */
    size_t room = room_in_overview(rendering, FIELD_SUBJECT);
    struct span from = as_sent(rendering, FIELD_FROM);
    const char *address = room ? NULL : memrchr(from.data, '<', from.len);
    buf_add_char(out, '\t');
    buf_add(out, start_of(rendering, FIELD_SUBJECT, room));
    buf_add_char(out, '\t');
    buf_add(out, span_skip(from, address ? (size_t)(address - from.data) : 0));
    for (size_t i = FIELD_DATE; i <= FIELD_REFERENCES; i++) {
        buf_add_char(out, '\t');
        buf_add(out, as_sent(rendering, i));
    }
    buf_add_char(out, '\t');
    add_number(out, article_octets(rendering));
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
        add_number(out, article_octets(rendering));
    if (span_is_nocase(name, ":lines") || span_is_nocase(name, "Lines"))
        add_number(out, rendering->body_lines);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (span_is_nocase(name, field_names[i]))
            buf_add(out, encoded ? start_of(rendering, i, PLAIN_WIDTH - MSGID_LENGTH - 1)
                                 : buf_span(&rendering->fields[i]));
    for (struct span rest = fixed_headers(rendering), line, found; span_next_line(&rest, &line);)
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

#include "nntp/wire.h"

#include <string.h>

void wire_reader_add(struct wire_reader *reader, struct span octets)
{
    if (reader->start) {
        buf_consume(&reader->input, reader->start);
        reader->start = 0;
    }
    buf_add(&reader->input, octets);
}

void wire_reader_free(struct wire_reader *reader)
{
    buf_free(&reader->input);
    *reader = (struct wire_reader){0};
}

/* Deals with input that ends within a line. */
static enum wire_status hold_partial_line(struct wire_reader *reader, size_t limit)
{
    reader->searched = reader->input.len - reader->start;
    bool was_skipping = reader->skipping;
    /* One octet more may be the CR. */
    if (was_skipping || (reader->searched && reader->searched - 1 > limit)) {
        reader->start = reader->input.len;
        reader->searched = 0;
        reader->skipping = true;
    }
    return reader->skipping && !was_skipping ? WIRE_TOO_LONG : WIRE_MORE;
}

enum wire_status wire_read_line(struct wire_reader *reader, size_t limit, struct span *line)
{
    for (;; reader->skipping = false) {
        const char *start = buf_text(&reader->input) + reader->start;
        size_t unsearched = reader->input.len - reader->start - reader->searched;
        const char *end = memchr(start + reader->searched, '\n', unsearched);
        if (!end)
            return hold_partial_line(reader, limit);
        size_t len = (size_t)(end - start);
        reader->start += len + 1;
        reader->searched = 0;
        if (!reader->skipping) {
            *line = span_make(start, len - (len && end[-1] == '\r'));
            return line->len <= limit ? WIRE_DONE : WIRE_TOO_LONG;
        }
    }
}

size_t wire_read_octets(struct wire_reader *reader, size_t len, struct buf *out)
{
    struct span octets = span_head(span_skip(buf_span(&reader->input), reader->start), len);
    buf_add(out, octets);
    reader->start += octets.len;
    reader->searched = 0;
    return octets.len;
}

/* Like nodes, this drops every CR at the end and keeps a single dot before other text. */
bool wire_unstuff(struct span *line)
{
    while (line->len && line->data[line->len - 1] == '\r')
        line->len--;
    if (!line->len || line->data[0] != '.')
        return true;
    if (line->len == 1)
        return false;
    if (line->data[1] == '.')
        *line = span_skip(*line, 1);
    return true;
}

enum wire_status wire_read_block(struct wire_reader *reader, struct wire_block *block)
{
    for (;;) {
        struct span line;
        enum wire_status status = wire_read_line(reader, block->limit ? block->limit : 1, &line);
        if (status == WIRE_MORE)
            return WIRE_MORE;
        if (status == WIRE_DONE && !wire_unstuff(&line))
            break;
        if (status == WIRE_TOO_LONG || line.len + 2 > block->limit - block->added)
            block->too_long = true;
        if (block->too_long)
            continue;
        char *place = buf_extend(block->text, line.len + 2);
        memcpy(place, line.data, line.len);
        place[line.len] = '\r';
        place[line.len + 1] = '\n';
        block->added += line.len + 2;
    }
    if (!block->too_long)
        return WIRE_DONE;
    buf_truncate(block->text, block->text->len - block->added);
    return WIRE_TOO_LONG;
}

void wire_add_lines(struct buf *out, struct span text)
{
    for (struct span line; span_next_line(&text, &line);) {
        if (line.len && line.data[0] == '.')
            buf_add_char(out, '.');
        buf_add(out, line);
        buf_add(out, SPAN("\r\n"));
    }
}

void wire_add_block(struct buf *out, struct span text)
{
    wire_add_lines(out, text);
    buf_add(out, SPAN(".\r\n"));
}

bool wire_parse_reply(struct span line, struct reply *reply)
{
    uint64_t code;
    if (!span_to_number(span_head(line, 3), 599, &code) || code < 100 ||
        (line.len > 3 && line.data[3] != ' '))
        return false;
    *reply = (struct reply){(int)code, span_skip(line, 4)};
    return true;
}

#include "render/layout.h"

#include "base/text.h"

#include <utf8proc.h>

enum {
    LONGEST_WHOLE = 78, /* a line that its author has wrapped stays as it is */
    WRAPPED = 72,       /* which leaves room for quoting */
    NARROWEST = 30,     /* however deep the indentation */
    WIDEST_PADDED = 60, /* one long cell does not push its whole column aside */
};

void layout_free(struct layout *layout)
{
    buf_free(&layout->indent);
    buf_free(&layout->lead);
}

void layout_indent(struct layout *layout, const char *lead, const char *indent)
{
    buf_add_text(&layout->lead, lead);
    buf_add(&layout->indent, span_head(span_of(indent), strlen(lead)));
}

void layout_outdent(struct layout *layout, size_t len)
{
    buf_truncate(&layout->lead, len);
    buf_truncate(&layout->indent, len);
}

void layout_add_line(struct layout *layout, struct span line)
{
    struct span lead = buf_span(&layout->lead);
    if (layout->out->len > layout->limit)
        return;
    while (!line.len && span_ends(lead, " "))
        lead.len--;
    buf_add(layout->out, lead);
    for (struct span piece, part; span_next_field(&line, LAYOUT_KEEP, &piece);)
        while (span_next_field(&piece, LAYOUT_KEPT, &part))
            buf_add(layout->out, part);
    buf_add(layout->out, SPAN("\r\n"));
    buf_truncate(&layout->lead, 0);
    buf_add(&layout->lead, buf_span(&layout->indent));
}

/* Takes a character, and returns the columns that it fills. */
static size_t take_character(struct span *text)
{
    int32_t code = (unsigned char)text->data[0];
    if (code < 0x80) {
        *text = span_skip(*text, 1);
        return code != LAYOUT_KEEP && code != LAYOUT_KEPT;
    }
    text_next(text, &code);
    return (size_t)utf8proc_charwidth(code);
}

/* The columns that text fills, counted no further than past max. */
static size_t width_of(struct span text, size_t max)
{
    size_t width = 0;
    while (text.len && width <= max)
        width += take_character(&text);
    return width;
}

/* Chinese and Japanese have no spaces, and break before any letter.  They are those wide characters
 * that take three octets and are no punctuation. */
static bool starts_with_ideograph(struct span text)
{
    int32_t code;
    return (unsigned char)text.data[0] >= 0xe3 && text_next(&text, &code) &&
           ((code >= 0x3041 && code <= 0x30fa) || (code >= 0x3400 && code <= 0x9fff));
}

/* The length of the longest start of line that fits room, or else of the shortest that can stand
 * alone.  No line is made to start like a quotation, a footer or a signature. */
static size_t find_break(struct span line, size_t room)
{
    size_t found = 0, width = 0;
    int kept = 0;
    bool in_address = false;
    for (struct span rest = line; rest.len; width += take_character(&rest)) {
        char octet = rest.data[0];
        size_t at = line.len - rest.len;
        if (width > room && found)
            return found;
        kept += (octet == LAYOUT_KEEP) - (octet == LAYOUT_KEPT);
        in_address = octet != ' ' && (in_address || (octet == ':' && span_starts(rest, "://")));
        if (octet == ' ' ? !kept && rest.len > 1 && !strchr(" >|-", rest.data[1])
                         : !kept && !in_address && starts_with_ideograph(rest))
            found = at;
    }
    return width > room && found ? found : line.len;
}

void layout_add_wrapped(struct layout *layout, struct span lines)
{
    size_t indent = layout->indent.len;
    size_t room = indent < WRAPPED - NARROWEST ? WRAPPED - indent : NARROWEST;
    for (struct span line; span_next_field(&lines, '\n', &line);) {
        if (indent + width_of(line, LONGEST_WHOLE) <= LONGEST_WHOLE) {
            layout_add_line(layout, line);
            continue;
        }
        for (size_t len; (line = span_trim(line)).len; line = span_skip(line, len)) {
            len = find_break(line, room);
            layout_add_line(layout, span_trim(span_head(line, len)));
        }
    }
}

struct span layout_take_unbroken(struct span *text)
{
    struct span all = *text;
    for (struct span line; span_next_line(text, &line);) {
        struct span next = *text;
        while (next.len && span_has(SPAN(" >|"), next.data[0]))
            next = span_skip(next, 1);
        struct span after = next;
        if (next.len && (unsigned char)*next.data >= 0x80 && take_character(&after) == 2) {
            *text = next;
            return span_head(all, (size_t)(line.data - all.data) + line.len);
        }
    }
    return all;
}

static void add_repeated(struct buf *out, char octet, size_t count)
{
    if (count)
        memset(buf_extend(out, count), octet, count);
}

static void add_row(struct buf *line, struct span row, struct span alignments, const size_t *widths)
{
    struct span cell;
    for (size_t i = 0; i < alignments.len && span_next_field(&row, '\t', &cell); i++) {
        size_t width = width_of(cell, widths[i]), spare = width < widths[i] ? widths[i] - width : 0;
        size_t before = alignments.data[i] == 'r'   ? spare
                        : alignments.data[i] == 'c' ? spare / 2
                                                    : 0;
        buf_add_text(line, i ? " " : "| ");
        add_repeated(line, ' ', before);
        buf_add(line, cell);
        add_repeated(line, ' ', spare - before);
        buf_add_text(line, " |");
    }
}

static size_t *measure_columns(struct span cells, size_t columns)
{
    size_t *widths = mem_alloc(columns + 1, sizeof *widths);
    for (struct span row, cell; span_next_line(&cells, &row);)
        for (size_t i = 0; i < columns && span_next_field(&row, '\t', &cell); i++) {
            size_t width = width_of(cell, WIDEST_PADDED);
            if (width > widths[i] && width <= WIDEST_PADDED)
                widths[i] = width;
        }
    return widths;
}

void layout_add_table(struct layout *layout, struct span cells, struct span alignments)
{
    size_t *widths = measure_columns(cells, alignments.len);
    struct buf line = {0};
    struct span row;
    for (bool heading = true; layout->out->len <= layout->limit && span_next_line(&cells, &row);
         heading = false) {
        buf_truncate(&line, 0);
        add_row(&line, row, alignments, widths);
        layout_add_line(layout, buf_span(&line));
        if (!heading)
            continue;
        buf_truncate(&line, 0);
        for (size_t i = 0; i < alignments.len; i++) {
            buf_add_text(&line, i ? "" : "|");
            add_repeated(&line, '-', widths[i] + 2);
            buf_add_char(&line, '|');
        }
        layout_add_line(layout, buf_span(&line));
    }
    buf_free(&line);
    free(widths);
}

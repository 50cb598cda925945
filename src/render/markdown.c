/* md4c parses, and calls us as it enters and leaves each block and span.  The text of the innermost
 * block gathers in `text`, and is laid out when that block ends or another begins. */
#include "render/markdown.h"

#include "base/pack.h"
#include "base/text.h"
#include "render/coverage.h"
#include "render/layout.h"
#include "render/markdown_cost.h"
#include "render/shortcodes.h"

#include <md4c-html.h>
#include <stdio.h>

enum {
    MAX_DEPTH = 32, /* of blocks, and of spans */
    MAX_GROWTH = 4, /* a link that is defined once can be used thousands of times */
    SPARE_OCTETS = 16384,
    TAB_COLUMNS = 4,
};

/* Raise it whenever a text would be laid out differently: older outlines are then not used. */
enum { LAYOUT_VERSION = 1 };

struct container {
    MD_BLOCKTYPE type;
    size_t outer_indent;
    bool tight;             /* a list or an item without empty lines */
    char mark;              /* a list's bullet, or what follows its numbers */
    unsigned first, number; /* of a list's first item, and of its next */
};

struct converter {
    struct span source;
    const char *position;     /* in source, after the last text that md4c has passed on */
    const char *after_number; /* in source, after the last number of an item */
    struct coverage coverage;
    struct layout layout;
    struct buf text;
    size_t unshown; /* octets that md4c has prepared for images, which count towards the limit */
    bool gave_up;

    struct container containers[MAX_DEPTH];
    size_t depth;
    bool wants_gap; /* an empty line before the next block */

    size_t span_starts[MAX_DEPTH]; /* in text */
    size_t span_depth;
    bool in_address; /* in a word that has "://" */

    bool in_code_block, in_table;
    size_t tables;
    struct buf alignments;
};

/* What a callback returns: a negative number stops md4c. */
static int outcome(struct converter *c)
{
    c->gave_up |= c->layout.out->len + c->text.len + c->unshown > c->layout.limit;
    return c->gave_up ? -1 : 0;
}

static void flush_text(struct converter *c)
{
    if (c->text.len)
        layout_add_wrapped(&c->layout, buf_span(&c->text));
    buf_truncate(&c->text, 0);
    c->in_address = false;
}

static struct span span_of_attribute(const MD_ATTRIBUTE *attribute)
{
    return span_make(attribute->text, attribute->size);
}

/* Blocks */

/* md4c tells only a list's first number.  The next item's is the next number in the source that has
 * nothing before it on its line but the marks of lists and quotations. */
static struct span take_number(struct converter *c, char delimiter)
{
    bool among_marks = c->after_number >= c->position;
    const char *end = c->source.data + c->source.len;
    for (const char *at = among_marks ? c->after_number : c->position; at < end;) {
        size_t digits = strspn(at, "0123456789");
        if (digits && among_marks && at[digits] == delimiter) {
            c->after_number = at + digits;
            return span_make(at, digits);
        }
        among_marks = *at == '\n' || (among_marks && strchr(" \t>-+*.)", *at));
        at += digits ? digits : 1;
    }
    return SPAN("");
}

/* An item keeps the author's number, which may be a year.  Only "1." again and again is counted. */
static void write_number(struct converter *c, struct container *list, char *bullet, size_t room)
{
    struct span typed = take_number(c, list->mark);
    uint64_t number;
    coverage_note(&c->coverage, typed);
    if (span_to_number(typed, INT32_MAX, &number) &&
        (number != list->first || list->number == list->first)) {
        list->number = (unsigned)number;
        snprintf(bullet, room, "%.*s%c ", SPAN_ARG(typed), list->mark);
    } else {
        snprintf(bullet, room, "%u%c ", list->number, list->mark);
    }
    list->number++;
}

static void enter_container(struct converter *c, MD_BLOCKTYPE type, const void *detail)
{
    if (c->depth == MAX_DEPTH) {
        c->gave_up = true;
        return;
    }
    struct container *new = &c->containers[c->depth++];
    *new = (struct container){.type = type, .outer_indent = c->layout.indent.len};
    if (type == MD_BLOCK_QUOTE) {
        layout_indent(&c->layout, "> ", "> ");
    } else if (type == MD_BLOCK_UL) {
        const MD_BLOCK_UL_DETAIL *list = detail;
        new->tight = list->is_tight;
        new->mark = list->mark;
    } else if (type == MD_BLOCK_OL) {
        const MD_BLOCK_OL_DETAIL *list = detail;
        new->tight = list->is_tight;
        new->mark = list->mark_delimiter;
        new->first = new->number = list->start;
    } else if (c->depth > 1) {
        struct container *list = new - 1;
        char bullet[16] = {list->mark, ' '};
        if (list->type == MD_BLOCK_OL)
            write_number(c, list, bullet, sizeof bullet);
        new->tight = list->tight;
        layout_indent(&c->layout, bullet, "                ");
    }
}

static void leave_container(struct converter *c)
{
    /* An empty item still shows its bullet. */
    if (!span_equal(buf_span(&c->layout.lead), buf_span(&c->layout.indent)))
        layout_add_line(&c->layout, SPAN(""));
    if (c->depth)
        layout_outdent(&c->layout, c->containers[--c->depth].outer_indent);
}

static void add_fence(struct converter *c, const MD_BLOCK_CODE_DETAIL *code, bool opening)
{
    char fence = code->fence_char;
    coverage_note(&c->coverage, span_of_attribute(&code->info));
    buf_printf(&c->text, "%c%c%c%.*s", fence, fence, fence, opening ? (int)code->info.size : 0,
               code->info.size ? code->info.text : "");
    layout_add_line(&c->layout, buf_span(&c->text));
    buf_truncate(&c->text, 0);
}

static void mark_code_block(struct converter *c, const MD_BLOCK_CODE_DETAIL *code, bool opening)
{
    c->in_code_block = opening;
    if (code->fence_char)
        add_fence(c, code, opening);
    else if (opening)
        layout_indent(&c->layout, "    ", "    ");
    else
        layout_outdent(&c->layout, c->layout.indent.len - strlen("    "));
}

static void add_alignment(struct converter *c, const MD_BLOCK_TD_DETAIL *cell)
{
    buf_add_text(&c->alignments, cell->align == MD_ALIGN_RIGHT    ? "r"
                                 : cell->align == MD_ALIGN_CENTER ? "c"
                                                                  : "l");
}

static bool is_container(MD_BLOCKTYPE type)
{
    return type == MD_BLOCK_QUOTE || type == MD_BLOCK_UL || type == MD_BLOCK_OL ||
           type == MD_BLOCK_LI;
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    struct converter *c = context;
    if (type == MD_BLOCK_TH)
        add_alignment(c, detail);
    if (c->in_table || c->gave_up)
        return outcome(c);
    flush_text(c);
    if (c->wants_gap)
        layout_add_line(&c->layout, SPAN(""));
    c->wants_gap = false;
    c->in_table = type == MD_BLOCK_TABLE;
    c->tables += c->in_table;
    if (is_container(type))
        enter_container(c, type, detail);
    else if (type == MD_BLOCK_CODE)
        mark_code_block(c, detail, true);
    else if (type == MD_BLOCK_H)
        buf_printf(&c->text, "%.*s ", (int)((MD_BLOCK_H_DETAIL *)detail)->level, "######");
    else if (type == MD_BLOCK_HR)
        buf_add_text(&c->text, "----------");
    return outcome(c);
}

static void leave_table_part(struct converter *c, MD_BLOCKTYPE type)
{
    c->in_address = false;
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
        buf_add_char(&c->text, '\t');
    } else if (type == MD_BLOCK_TR) {
        buf_add_char(&c->text, '\n');
    } else if (type == MD_BLOCK_TABLE) {
        layout_add_table(&c->layout, buf_span(&c->text), buf_span(&c->alignments));
        buf_truncate(&c->text, 0);
        buf_truncate(&c->alignments, 0);
        c->in_table = false;
    }
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    struct converter *c = context;
    if (c->in_table)
        leave_table_part(c, type);
    if (c->in_table || c->gave_up)
        return outcome(c);
    flush_text(c);
    if (is_container(type))
        leave_container(c);
    else if (type == MD_BLOCK_CODE)
        mark_code_block(c, detail, false);
    c->wants_gap = !(c->depth && c->containers[c->depth - 1].tight);
    return outcome(c);
}

/* Spans */

/* In a table a tab would end the cell. */
static void add_inline(struct converter *c, struct span text)
{
    if (c->in_table)
        text_add_line(&c->text, text);
    else
        buf_add(&c->text, text);
}

static void gather(const char *octets, MD_SIZE len, void *buf)
{
    buf_add(buf, span_make(octets, len));
}

/* The table of entities is only to be had through md4c's HTML writer, which writes four of them as
 * entities again. */
static void add_entity(struct converter *c, struct span entity)
{
    static const char *const escaped[][2] = {
        {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}};
    struct buf html = {0};
    if (md_html(entity.data, (MD_SIZE)entity.len, gather, &html, 0, 0) != 0)
        mem_checked(NULL);
    struct span text =
        span_skip(span_head(buf_span(&html), html.len - strlen("</p>\n")), strlen("<p>"));
    for (size_t i = 0; i < COUNT_OF(escaped); i++)
        if (span_eat(&text, escaped[i][0])) {
            buf_add_text(&c->text, escaped[i][1]);
            break;
        }
    text_add_line(&c->text, text);
    buf_free(&html);
}

/* A link's target or title, in which entities count too. */
static void add_attribute(struct converter *c, const MD_ATTRIBUTE *attribute)
{
    const MD_OFFSET *offsets = attribute->substr_offsets;
    for (size_t i = 0; attribute->size && offsets[i] < attribute->size; i++) {
        struct span part = span_make(attribute->text + offsets[i], offsets[i + 1] - offsets[i]);
        if (attribute->substr_types[i] == MD_TEXT_ENTITY)
            add_entity(c, part);
        else
            text_add_line(&c->text, part);
    }
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context)
{
    static const char *const openings[] = {[MD_SPAN_EM] = "*",
                                           [MD_SPAN_STRONG] = "**",
                                           [MD_SPAN_A] = "",
                                           [MD_SPAN_IMG] = "[image: ",
                                           [MD_SPAN_CODE] = "`"};
    struct converter *c = context;
    (void)detail;
    c->gave_up |= c->span_depth == MAX_DEPTH || type >= COUNT_OF(openings);
    if (!c->gave_up) {
        c->span_starts[c->span_depth++] = c->text.len;
        if (type == MD_SPAN_CODE)
            buf_add_char(&c->text, LAYOUT_KEEP);
        buf_add_text(&c->text, openings[type]);
    }
    return outcome(c);
}

/* Emphasis keeps the author's "*" or "_", or __init__ and many an address would change.  md4c does
 * not say which it was, but it is the next in the source. */
static void close_emphasis(struct converter *c, size_t start, size_t len)
{
    const char *mark = strpbrk(c->position, "*_");
    char octet = (char)(mark ? *mark : '*');
    if (mark)
        c->position = mark + (mark[1] == octet ? len : 1);
    memset(c->text.data + start, octet, len);
    memset(buf_extend(&c->text, len), octet, len);
}

static void add_title(struct converter *c, const MD_ATTRIBUTE *title)
{
    if (!title->size)
        return;
    coverage_note(&c->coverage, span_of_attribute(title));
    buf_add_text(&c->text, " \"");
    add_attribute(c, title);
    buf_add_char(&c->text, '"');
}

/* Adds a target after the text that began at start, or in its place if they are the same. */
static void add_target(struct converter *c, size_t start, const MD_ATTRIBUTE *target)
{
    size_t end = c->text.len;
    add_attribute(c, target);
    char *address = span_dup(span_skip(buf_span(&c->text), end));
    struct span text = span_skip(span_head(buf_span(&c->text), end), start);
    bool same = span_is(text, address) || span_equal(text, span_of_attribute(target));
    buf_truncate(&c->text, same ? start : end);
    buf_printf(&c->text, "%s%c<%s>%c", c->text.len > start ? " " : "", LAYOUT_KEEP, address,
               LAYOUT_KEPT);
    free(address);
}

/* A link always shows where it goes. */
static void close_link(struct converter *c, size_t start, const MD_SPAN_A_DETAIL *link)
{
    coverage_note(&c->coverage, span_of_attribute(&link->href));
    add_target(c, start, &link->href);
    add_title(c, &link->title);
}

/* The source of an image is shown if it is an address.  Any other names an attached file. */
static void close_image(struct converter *c, size_t start, const MD_SPAN_IMG_DETAIL *image)
{
    coverage_note(&c->coverage, span_of_attribute(&image->src));
    buf_add_text(&c->text, span_ends(buf_span(&c->text), ": ") ? "no description]" : "]");
    if (image->src.size && memmem(image->src.text, image->src.size, "//", 2))
        add_target(c, start, &image->src);
    else
        c->unshown += image->src.size;
    add_title(c, &image->title);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context)
{
    struct converter *c = context;
    if (c->gave_up || !c->span_depth)
        return outcome(c);
    size_t start = c->span_starts[--c->span_depth];
    if (type == MD_SPAN_A)
        close_link(c, start, detail);
    else if (type == MD_SPAN_IMG)
        close_image(c, start, detail);
    else if (type == MD_SPAN_CODE)
        buf_printf(&c->text, "`%c", LAYOUT_KEPT);
    else
        close_emphasis(c, start, type == MD_SPAN_STRONG ? 2 : 1);
    return outcome(c);
}

/* Text */

static void add_words(struct converter *c, struct span text)
{
    size_t done = 0;
    for (size_t i = 0; i < text.len; i++) {
        c->in_address &= text.data[i] != ' ';
        if (text.data[i] != ':' || c->in_address)
            continue;
        struct span rest = span_skip(text, i);
        c->in_address = span_starts(rest, "://");
        const char *emoji = shortcodes_take(&rest);
        if (!emoji)
            continue;
        add_inline(c, span_skip(span_head(text, i), done));
        buf_add_text(&c->text, emoji);
        done = text.len - rest.len;
        i = done - 1;
    }
    add_inline(c, span_skip(text, done));
}

static bool is_in_source(const struct converter *c, const char *text)
{
    return (uintptr_t)text - (uintptr_t)c->source.data < c->source.len;
}

static size_t next_column(size_t column, char octet)
{
    return octet == '\t' ? (column / TAB_COLUMNS + 1) * TAB_COLUMNS : column + 1;
}

/* md4c gives the indentation of a line of code as spaces, which are in c->text by now, and drops
 * the spaces at its end.  A Makefile needs its tabs, so both are taken from the source. */
static void add_code_line(struct converter *c, const char *start)
{
    const char *from = start;
    while (from > c->source.data && from[-1] != '\n')
        from--;
    size_t columns = 0;
    for (const char *each = from; each < start; each++)
        columns = next_column(columns, *each);
    size_t column = 0;
    while (from < start && column + c->text.len < columns)
        column = next_column(column, *from++);
    if (column + c->text.len == columns)
        buf_truncate(&c->text, 0);
    else
        from = start;
    buf_add(&c->text, span_make(from, (size_t)(start - from) + strcspn(start, "\n")));
}

static void add_code(struct converter *c, struct span text)
{
    if (is_in_source(c, text.data)) {
        add_code_line(c, text.data);
    } else if (span_is(text, "\n")) {
        layout_add_line(&c->layout, buf_span(&c->text));
        buf_truncate(&c->text, 0);
    } else {
        buf_add(&c->text, text);
    }
}

static int add_text(MD_TEXTTYPE type, const char *octets, MD_SIZE len, void *context)
{
    struct converter *c = context;
    struct span text = span_make(octets, len);
    if (is_in_source(c, octets))
        c->position = octets + len;
    coverage_note(&c->coverage, text);
    if (c->in_code_block) {
        add_code(c, text);
    } else if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR) {
        /* The official clients break the line too. */
        buf_add_char(&c->text, c->in_table ? ' ' : '\n');
        c->in_address = false;
    } else if (type == MD_TEXT_ENTITY) {
        add_entity(c, text);
    } else if (type == MD_TEXT_NORMAL) {
        add_words(c, text);
    } else {
        add_inline(c, text);
    }
    return outcome(c);
}

/* md4c drops a link's definition that nothing uses, so such lines are added at the end.  It also
 * drops the cells beyond a table's last column: then this fails, for a try without tables. */
static bool add_missed_lines(struct converter *c)
{
    struct span line;
    for (bool first = true; coverage_next_missed(&c->coverage, &line); first = false) {
        if (c->tables)
            return false;
        if (first && c->wants_gap)
            layout_add_line(&c->layout, SPAN(""));
        layout_add_line(&c->layout, line);
    }
    return outcome(c) == 0;
}

/* source is clean lines with LF, and a NUL follows it somewhere.  Adds nothing and returns false if
 * we gave up, or found fewer tables than expected. */
static bool convert(struct buf *out, struct span source, unsigned flags, size_t expected_tables)
{
    size_t start = out->len;
    /* Strikethrough is left out, since its "~~" would be put back anyway. */
    const MD_PARSER parser = {.flags = MD_FLAG_NOHTML | flags,
                              .enter_block = enter_block,
                              .leave_block = leave_block,
                              .enter_span = enter_span,
                              .leave_span = leave_span,
                              .text = add_text};
    struct converter c = {
        source, source.data, source.data, coverage_start(source),
        .layout = {out, .limit = out->len + MAX_GROWTH * source.len + SPARE_OCTETS}};
    /* md4c itself fails only for lack of memory. */
    if (md_parse(source.data, (MD_SIZE)source.len, &parser, &c) != 0 && !c.gave_up)
        mem_checked(NULL);
    bool converted = !c.gave_up && c.tables >= expected_tables && add_missed_lines(&c);
    coverage_free(&c.coverage);
    layout_free(&c.layout);
    buf_free(&c.text);
    buf_free(&c.alignments);
    if (!converted)
        buf_truncate(out, start);
    return converted;
}

static bool is_delimiter_row(struct span line)
{
    return span_only(line, " |:-") && span_has(line, '|') && span_has(line, '-');
}

/* md4c 0.4 knows a table only after an empty line, and with three dashes for each column.  The
 * other clients need neither.  Adds lines with both supplied, and says how many tables they seem to
 * have. */
static size_t add_with_strict_tables(struct buf *out, struct span lines)
{
    size_t tables = 0;
    bool in_table = false;
    for (struct span line, next; span_next_line(&lines, &line);) {
        struct span after = lines;
        in_table &= span_trim(line).len > 0;
        bool starts = !in_table && span_has(line, '|') && span_next_line(&after, &next) &&
                      is_delimiter_row(next);
        buf_add_text(out, starts ? "\n" : "");
        buf_add(out, line);
        buf_add_char(out, '\n');
        if (!starts)
            continue;
        for (size_t i = 0; i < next.len; i++)
            buf_add(out, next.data[i] == '-' ? SPAN("---") : span_make(next.data + i, 1));
        buf_add_char(out, '\n');
        lines = after;
        in_table = true;
        tables++;
    }
    return tables;
}

/* What only looked like a table, as in code, must stay as it was. */
static bool convert_leniently(struct buf *out, struct span source)
{
    struct buf strict = {0};
    size_t tables = span_has(source, '|') ? add_with_strict_tables(&strict, source) : 0;
    bool converted = (tables && convert(out, buf_span(&strict), MD_FLAG_TABLES, tables)) ||
                     convert(out, source, MD_FLAG_TABLES, 0) ||
                     (span_has(source, '|') && convert(out, source, 0, 0));
    buf_free(&strict);
    return converted;
}

/* The length of what comes before the signature, which is never Markdown. */
static size_t before_signature(struct span lines)
{
    size_t len = lines.len;
    for (struct span rest = lines, line; span_next_line(&rest, &line);)
        if (span_is(line, "-- "))
            len = (size_t)(line.data - lines.data);
    return len;
}

void markdown_add_text(struct buf *out, struct span source)
{
    struct buf clean = {0};
    text_add_lines(&clean, source, "\n");
    if (clean.len && !span_ends(buf_span(&clean), "\n"))
        buf_add_char(&clean, '\n');
    size_t start = out->len, len = before_signature(buf_span(&clean));
    struct span text = span_head(buf_span(&clean), len);
    if (markdown_cost_is_too_high(text, MAX_DEPTH) || !convert_leniently(out, text))
        len = 0;
    if (len < clean.len && out->len > start)
        buf_add_text(out, "\r\n");
    text_add_lines(out, span_skip(buf_span(&clean), len), "\r\n");
    buf_free(&clean);
}

static bool wants_layout(const struct view *view)
{
    return !view->viewer->wants_source && !viewer_is(view->viewer, &view->row.author);
}

void markdown_add_outline(struct buf *out, const struct article *article)
{
    if (!article_kind_is_text(article->kind) ||
        !overview_is_markdown(article_header(article, "Content-Type")))
        return;
    struct buf text = {0};
    size_t lines = 0;
    bool is_sent_as_it_is = true;
    markdown_add_text(&text, article->body);
    for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line); lines++)
        is_sent_as_it_is &= line.len <= OVERVIEW_LONGEST_LINE;
    if (is_sent_as_it_is) {
        pack_number(out, LAYOUT_VERSION, 1);
        pack_number(out, text.len, 3);
        pack_number(out, lines, 3);
        buf_add(out, article->subject.len ? SPAN("") : overview_excerpt(buf_span(&text)));
    }
    buf_free(&text);
}

bool markdown_read_outline(const struct view *view, struct markdown_outline *outline)
{
    struct span rest = view->row.outline;
    if (unpack_number(&rest, 1) != LAYOUT_VERSION || !wants_layout(view))
        return false;
    outline->octets = (size_t)unpack_number(&rest, 3);
    outline->lines = (size_t)unpack_number(&rest, 3);
    outline->excerpt = rest;
    return true;
}

bool markdown_add_body(struct buf *out, const struct view *view, struct span body)
{
    bool lay_out = overview_is_markdown(article_header(&view->held.article, "Content-Type")) &&
                   wants_layout(view);
    if (lay_out) {
        markdown_add_text(out, body);
    } else {
        text_add_lines(out, body, "\r\n");
        buf_add_text(out, body.len && !span_ends(body, "\n") ? "\r\n" : "");
    }
    return lay_out;
}

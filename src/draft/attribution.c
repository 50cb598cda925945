#include "draft/attribution.h"

#include "base/text.h"
#include "draft/moment.h"
#include "render/marks.h"

#include <ctype.h>

enum {
    MOST_LINES = 3,     /* that a wrapped attribution has */
    MOST_OCTETS = 2000, /* in them */
    STOCK_WORDS = 4,    /* besides the name and the numbers: "On Saturday, December ... wrote" */
    TAG_LETTERS = 4,    /* of the fingerprint, after the "~" of a name */
};

/* What a few lines, none of them quoted or empty, have of an attribution. */
struct passage {
    size_t len; /* with the last LF; 0 if there are not that many such lines */
    bool names_author, names_anybody, has_address;
    bool ends_in_colon, says_wrote, above_quotation;
    bool has_sentence; /* a ".", "!" or "?" outside names and dates */
    size_t words;      /* outside them */
    struct moment moment;
};

static const char *find(struct span text, struct span part)
{
    return text.len && part.len ? memmem(text.data, text.len, part.data, part.len) : NULL;
}

static void blank(struct buf *line, struct span part)
{
    memset(line->data + (part.data - line->data), ' ', part.len);
}

/* The "~dvi6" in a word; absent if there is none. */
static struct span tag_in(struct span word)
{
    const char *tilde = memrchr(word.data, '~', word.len);
    struct span tag = span_make(tilde, tilde ? word.len - (size_t)(tilde - word.data) : 0);
    tag = span_head(span_skip(tag, 1), TAG_LETTERS);
    return tag.len == TAG_LETTERS && span_only(tag, "abcdefghijklmnopqrstuvwxyz234567")
               ? tag
               : span_make(NULL, 0);
}

/* Their letters and digits would pass for words and numbers. */
static void blank_names(struct buf *line, const struct quoted *quoted, struct passage *passage)
{
    const char *name = find(buf_span(line), quoted->name);
    if (name) {
        blank(line, span_make(name, quoted->name.len));
        passage->names_author = true;
    }
    for (struct span rest = buf_span(line), word; span_next_word(&rest, &word);) {
        struct span tag = tag_in(word);
        bool is_address = span_has(word, '@');
        passage->has_address |= is_address;
        passage->names_anybody |= tag.len || find(word, SPAN("@" MARK_DOMAIN));
        passage->names_author |=
            (tag.len && span_equal(tag, span_head(quoted->fingerprint, TAG_LETTERS))) ||
            find(word, quoted->fingerprint);
        if (tag.len || is_address)
            blank(line, word);
    }
    passage->names_anybody |= passage->names_author;
}

/* Scripts without spaces count a word for every three characters. */
static size_t count_words(struct span text)
{
    enum { FIRST_IDEOGRAPH = 0x3040, FIRST_HANGUL = 0xAC00, THAI = 0xE00, THAI_END = 0xF00 };
    size_t words = 0;
    for (struct span word; text_next_word(&text, &word);) {
        size_t letters = 0, unspaced = 0;
        for (int32_t code; text_next(&word, &code);) {
            letters += code >= 0xC0 || (code >= 0 && code < 0x80 && isalpha(code));
            unspaced += (code >= FIRST_IDEOGRAPH && code < FIRST_HANGUL) ||
                        (code >= THAI && code < THAI_END);
        }
        words += unspaced > 3 ? unspaced / 3 : letters > 0;
    }
    return words;
}

static bool is_quoted(struct span line)
{
    return span_starts(span_trim(line), ">");
}

static bool starts_with_quotation(struct span text)
{
    enum { MOST_EMPTY = 3 };
    struct span line;
    for (int i = 0; i <= MOST_EMPTY && span_next_line(&text, &line); i++)
        if (span_trim(line).len)
            return is_quoted(line);
    return false;
}

static struct passage read_passage(struct span text, size_t lines, const struct quoted *quoted)
{
    struct passage passage = {0};
    struct span rest = span_head(text, MOST_OCTETS), line = {0};
    for (size_t i = 0; i < lines; i++)
        if (!span_next_line(&rest, &line) || !rest.data || !span_trim(line).len || is_quoted(line))
            return passage;
    passage.len = (size_t)(rest.data - text.data);
    line = text_trim(line);
    passage.ends_in_colon = span_ends(line, ":") || span_ends(line, "：");
    passage.says_wrote = span_ends(line, "wrote:") || span_ends(line, "writes:");
    passage.above_quotation = starts_with_quotation(span_skip(text, passage.len));

    struct buf joined = {0};
    buf_add(&joined, span_head(text, passage.len));
    for (size_t i = 0; i < joined.len; i++)
        if (joined.data[i] == '\n')
            joined.data[i] = ' ';
    blank_names(&joined, quoted, &passage);
    if (passage.names_anybody)
        passage.moment = moment_find(buf_span(&joined), passage.names_author ? quoted->date : 0);
    if (passage.moment.match)
        blank(&joined, span_make(joined.data + passage.moment.start,
                                 passage.moment.end - passage.moment.start));
    passage.has_sentence = strpbrk(buf_text(&joined), ".!?") || strstr(buf_text(&joined), "。");
    passage.words = count_words(buf_span(&joined));
    buf_free(&joined);
    return passage;
}

/* The less of the date there is, the more the lines must look like an attribution: a user may well
 * write the author's name beside a time of their own. */
static bool tells_local_time(const struct passage *passage)
{
    bool looks_stock = passage->ends_in_colon && passage->above_quotation;
    switch (passage->moment.says_utc ? MOMENT_NONE : passage->moment.match) {
    case MOMENT_DAY_YEAR:
        return true;
    case MOMENT_DAY:
        return passage->ends_in_colon || passage->above_quotation;
    case MOMENT_OTHER:
        return (looks_stock || passage->says_wrote) && passage->words <= STOCK_WORDS;
    case MOMENT_TIME:
        return (looks_stock || passage->says_wrote) && passage->words <= 2;
    default:
        return false;
    }
}

/* Whether nothing of the user's own would be lost with it. */
static bool is_bare(const struct passage *passage)
{
    return passage->names_author && passage->ends_in_colon && passage->words <= STOCK_WORDS &&
           !passage->has_sentence;
}

static struct span after_line(struct span text)
{
    struct span line;
    span_next_line(&text, &line);
    return text;
}

/* The lines at the start of text that tell a local time; their len is 0 if there are none. */
static struct passage find_local_time(struct span text, const struct quoted *quoted)
{
    struct passage found = {0};
    for (size_t lines = 1; lines <= MOST_LINES && !(found.len && is_bare(&found)); lines++) {
        struct passage passage = read_passage(text, lines, quoted);
        if (!tells_local_time(&passage) || (found.len && !is_bare(&passage)))
            continue;
        /* If the later lines tell as much without it, the first is the user's own. */
        struct passage later =
            lines > 1 ? read_passage(after_line(text), lines - 1, quoted) : (struct passage){0};
        if (!tells_local_time(&later) || later.moment.match < passage.moment.match)
            found = passage;
    }
    return found;
}

bool attribution_hide_time(struct buf *text, const struct quoted *quoted)
{
    struct buf kept = {0};
    bool cut = false;
    for (struct span rest = buf_span(text); rest.len;) {
        struct passage found = find_local_time(rest, quoted);
        struct span lines =
            span_head(rest, found.len ? found.len : rest.len - after_line(rest).len);
        if (!found.len) {
            buf_add(&kept, lines);
        } else if (is_bare(&found)) {
            buf_printf(&kept, "%.*s wrote:\n", SPAN_ARG(quoted->name));
        } else {
            buf_printf(&kept, "%.*s[...]%.*s", SPAN_ARG(span_head(lines, found.moment.start)),
                       SPAN_ARG(span_skip(lines, found.moment.end)));
            cut = true;
        }
        rest = span_skip(rest, lines.len);
    }
    buf_free(text);
    *text = kept;
    return cut;
}

static bool is_attribution(const struct passage *passage)
{
    if (!passage->ends_in_colon || passage->words > STOCK_WORDS + (passage->says_wrote ? 2U : 0U))
        return false;
    if (passage->names_author)
        return passage->above_quotation || passage->says_wrote || passage->has_address ||
               passage->moment.match;
    return passage->says_wrote && passage->above_quotation;
}

/* The length of the attribution that text starts with, or 0. */
static size_t attribution_length(struct span text, const struct quoted *quoted)
{
    for (size_t lines = 1; lines <= MOST_LINES; lines++) {
        struct passage passage = read_passage(text, lines, quoted);
        if (!is_attribution(&passage))
            continue;
        /* The first of several lines must be needed, for the name or for the date. */
        struct passage later =
            lines > 1 ? read_passage(after_line(text), lines - 1, quoted) : (struct passage){0};
        if (lines == 1 || later.names_author < passage.names_author ||
            (passage.moment.match > MOMENT_TIME && later.moment.match < passage.moment.match))
            return passage.len;
    }
    return 0;
}

/* ">_<" and ">5" are the user's, but slrn may quote a word with no space before it. */
static bool is_surely_quoted(struct span line)
{
    line = span_trim(line);
    return span_eat(&line, ">") && (!line.len || span_has(SPAN(" \t>"), line.data[0]) ||
                                    isalpha((unsigned char)line.data[0]) || line.data[0] & 0x80);
}

void attribution_add_own_text(struct buf *out, struct span text, const struct quoted *quoted)
{
    size_t start = out->len;
    size_t empty = 0; /* lines since the last that had any text */
    bool in_quotation = false;
    for (struct span line; text.len;) {
        size_t skipped = quoted->name.len ? attribution_length(text, quoted) : 0;
        if (skipped) {
            text = span_skip(text, skipped);
            in_quotation = true;
            continue;
        }
        if (!span_next_line(&text, &line) || span_is(line, "-- "))
            break;
        in_quotation =
            quoted->name.len && (in_quotation ? is_quoted(line) : is_surely_quoted(line));
        if (in_quotation) {
            empty = 0;
        } else if (!text_trim(line).len) {
            empty++;
        } else {
            for (; empty && out->len > start; empty--)
                buf_add_char(out, '\n');
            buf_printf(out, "%.*s\n", SPAN_ARG(line));
            empty = 0;
        }
    }
}

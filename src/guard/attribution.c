#include "guard/attribution.h"

#include "article/marks.h"
#include "base/text.h"
#include "guard/moment.h"
#include "guard/wording.h"

#include <ctype.h>

#define CUT_MARK "[...]"

enum {
    MOST_LINES = 3,     /* that a wrapped attribution has */
    MOST_OCTETS = 2000, /* in them */
    NEARBY_LINES = 5,   /* between From and Date where a reader repeats the parent's headers */
    MOST_WORDS = 4,     /* of an attribution in an unknown language, besides name and date */
    TAG_LETTERS = 4,    /* of the fingerprint, after the "~" of a name */
};

/* What a few lines, none of them empty, have of an attribution. */
struct passage {
    size_t len;     /* with the last LF; 0 if there are not that many such lines */
    bool is_quoted; /* all of them are, or none */
    bool names_author, names_anybody, has_address;
    bool has_first_name; /* the author's, which is no proof */
    bool ends_in_colon, above_quotation, was_cut;
    struct wording words; /* outside names and the moment */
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

static bool names_author(struct span text, const struct quoted *quoted)
{
    struct span tag = span_skip(quoted->name, quoted->name.len - TAG_LETTERS - 1);
    return quoted->name.len && (find(text, tag) || find(text, quoted->fingerprint));
}

/* Blanks the author's name without its tag, or else the first word of that. */
static void blank_author(struct buf *line, const struct quoted *quoted, struct passage *passage)
{
    struct span name = span_head(quoted->name, quoted->name.len - TAG_LETTERS - 1), first;
    const char *whole = find(buf_span(line), name);
    if (!span_next_word(&(struct span){name.data, name.len}, &first))
        return;
    const char *found = whole ? whole : find(buf_span(line), first);
    struct span part = span_make(found, whole ? name.len : first.len);
    passage->has_first_name = found && !isalnum((unsigned char)found[part.len]) &&
                              (found == line->data || !isalnum((unsigned char)found[-1]));
    if (passage->has_first_name)
        blank(line, part);
}

/* Their letters and digits would pass for words and numbers. */
static void blank_names(struct buf *line, const struct quoted *quoted, struct passage *passage)
{
    passage->names_anybody = passage->names_author = names_author(buf_span(line), quoted);
    if (quoted->name.len)
        blank_author(line, quoted, passage);
    for (struct span rest = buf_span(line), word; span_next_word(&rest, &word);) {
        struct span tag = tag_in(word);
        bool is_address = span_has(word, '@') && !tag.len;
        passage->has_address |= is_address;
        passage->names_anybody |= tag.len || find(word, SPAN("@" MARK_DOMAIN));
        /* Chinese has no space after a name. */
        if (tag.len)
            word.len = (size_t)(tag.data - word.data) + tag.len;
        if (tag.len || is_address)
            blank(line, word);
    }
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
    for (size_t i = 0; i < lines; i++) {
        if (!span_next_line(&rest, &line) || !rest.data || !span_trim(line).len ||
            (i && is_quoted(line) != passage.is_quoted))
            return (struct passage){0};
        passage.is_quoted = is_quoted(line);
    }
    passage.len = (size_t)(rest.data - text.data);
    line = text_trim(line);
    passage.ends_in_colon = span_ends(line, ":") || span_ends(line, "：");
    passage.above_quotation = starts_with_quotation(span_skip(text, passage.len));
    passage.was_cut = find(span_head(text, passage.len), SPAN(CUT_MARK));

    struct buf joined = {0};
    buf_add(&joined, span_head(text, passage.len));
    for (size_t i = 0; i < joined.len; i++)
        if (joined.data[i] == '\n')
            joined.data[i] = ' ';
    blank_names(&joined, quoted, &passage);
    struct moment *moment = &passage.moment;
    bool of_another = passage.names_anybody && !passage.names_author;
    *moment = moment_find(buf_span(&joined), of_another ? 0 : quoted->date);
    if (moment->match)
        blank(&joined, span_make(joined.data + moment->start, moment->end - moment->start));
    if (moment->match || passage.ends_in_colon)
        passage.words = wording_of(buf_span(&joined));
    buf_free(&joined);
    return passage;
}

/* The less of the date there is, the more the lines must look like an attribution: a user may well
 * write the author's name beside a time of their own. */
static bool tells_local_time(const struct passage *passage)
{
    const struct moment *moment = &passage->moment;
    const struct wording *words = &passage->words;
    bool introduces = passage->ends_in_colon && (passage->above_quotation || words->says_wrote ||
                                                 moment->match == MOMENT_DAY_YEAR);
    bool is_stock = introduces && !words->own, is_short = introduces && words->own <= MOST_WORDS;
    if (moment->zone == ZONE_UTC || (passage->is_quoted && moment->match < MOMENT_DAY))
        return false;
    if (!passage->names_anybody)
        return moment->match >= MOMENT_DAY && (words->says_wrote || passage->has_first_name) &&
               (moment->dotted && moment->match == MOMENT_DAY ? is_stock : is_short);
    switch (moment->match) {
    case MOMENT_DAY_YEAR:
        return true;
    case MOMENT_DAY:
        return moment->dotted ? is_stock : passage->ends_in_colon || passage->above_quotation;
    case MOMENT_CALENDAR:
        return is_short;
    case MOMENT_TIME:
        return moment->zone ? is_short : is_stock && words->stock > moment->dotted;
    case MOMENT_OTHER:
        return is_short && (words->says_wrote || passage->has_address);
    case MOMENT_DATE:
        return is_stock && words->says_wrote;
    default:
        return false;
    }
}

/* Whether nothing of the user's own would be lost with it. */
static bool is_bare(const struct passage *passage)
{
    return passage->names_author && passage->ends_in_colon && !passage->is_quoted &&
           !passage->words.own &&
           (passage->words.says_wrote || passage->moment.match == MOMENT_DAY_YEAR);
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
        /* If the later lines tell as much without it, or are a whole attribution, the first is the
         * user's own. */
        struct passage later =
            lines > 1 ? read_passage(after_line(text), lines - 1, quoted) : (struct passage){0};
        if (!tells_local_time(&later) ||
            (later.moment.match < passage.moment.match && (is_bare(&passage) || !is_bare(&later))))
            found = passage;
    }
    return found;
}

/* The first line of text, if it has all of the local date and the author is named near it, with no
 * quotation between.  since_name counts the lines since the author was last named so. */
static struct passage find_far_from_name(struct span text, size_t since_name,
                                         const struct quoted *quoted)
{
    struct passage passage = read_passage(text, 1, quoted);
    if (passage.moment.match != MOMENT_DAY_YEAR || passage.moment.zone == ZONE_UTC ||
        passage.is_quoted)
        return (struct passage){0};
    bool near = since_name <= NEARBY_LINES;
    struct span line;
    for (int i = 0; !near && i <= NEARBY_LINES && span_next_line(&text, &line) && !is_quoted(line);
         i++)
        near = names_author(line, quoted);
    return near ? passage : (struct passage){0};
}

/* Apple Mail and Supercite quote their own attribution.  But the parent's text stays as it is. */
static bool is_parents_own(const struct passage *passage, struct span lines,
                           const struct quoted *quoted)
{
    return passage->is_quoted && find(quoted->text, span_skip(span_head(lines, passage->moment.end),
                                                              passage->moment.start));
}

static void add_without_moment(struct buf *out, struct span lines, struct moment moment)
{
    wording_widen_date(lines, &moment.start, &moment.end);
    buf_printf(out, "%.*s" CUT_MARK "%.*s", SPAN_ARG(span_head(lines, moment.start)),
               SPAN_ARG(span_skip(lines, moment.end)));
}

bool attribution_hide_time(struct buf *text, const struct quoted *quoted)
{
    struct buf kept = {0};
    bool cut = false;
    size_t since_name = NEARBY_LINES + 1;
    for (struct span rest = buf_span(text); rest.len;) {
        struct passage found = find_local_time(rest, quoted);
        if (!found.len)
            found = find_far_from_name(rest, since_name, quoted);
        struct span lines =
            span_head(rest, found.len ? found.len : rest.len - after_line(rest).len);
        if (!found.len || is_parents_own(&found, lines, quoted)) {
            buf_add(&kept, lines);
        } else if (is_bare(&found)) {
            buf_printf(&kept, "%.*s wrote:\n", SPAN_ARG(quoted->name));
        } else {
            add_without_moment(&kept, lines, found.moment);
            cut = true;
        }
        since_name = is_quoted(lines)              ? NEARBY_LINES + 1
                     : names_author(lines, quoted) ? 1
                                                   : since_name + 1;
        rest = span_skip(rest, lines.len);
    }
    buf_free(text);
    *text = kept;
    return cut;
}

/* Words that are not known to be a reader's need an address or a date beside them.  One word before
 * "wrote:" is a name. */
static bool is_attribution(const struct passage *passage)
{
    const struct wording *words = &passage->words;
    bool has_details = passage->has_address || passage->moment.match || passage->was_cut ||
                       (words->says_wrote && words->has_year);
    if (!passage->ends_in_colon || passage->is_quoted)
        return false;
    if (!passage->names_author)
        return words->says_wrote && passage->above_quotation &&
               words->own <= (has_details ? MOST_WORDS : 1);
    /* The numbers of a date that tells no zone count as own words. */
    if (has_details)
        return words->own <= MOST_WORDS;
    return !words->own && (words->says_wrote || passage->above_quotation);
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
            later.was_cut < passage.was_cut ||
            (passage.moment.match && later.moment.match < passage.moment.match &&
             (passage.moment.match != MOMENT_TIME || !passage.words.own)))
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

#include "render/imitation.h"

#include "article/marks.h"
#include "base/text.h"

#include <ctype.h>
#include <utf8proc.h>

/* What is seen of a character: its plain form, without accents.  A ligature is several. */
struct glyph {
    int32_t code;
    struct span character;
};

struct glyphs {
    struct glyph *items;
    size_t count;
};

static bool is_in(int32_t code, const char *categories)
{
    return strstr(categories, utf8proc_category_string(code)) != NULL;
}

static bool is_wide(int32_t code)
{
    return utf8proc_charwidth(code) == 2;
}

static bool is_letter(int32_t code)
{
    return *utf8proc_category_string(code) == 'L';
}

static bool is_in_word(int32_t code)
{
    return is_in(code, "Ll Lu Lt Nd") || (is_letter(code) && is_wide(code));
}

enum { MOST_GLYPHS = 18 }; /* of one character */

/* NFKD without marks and what Unicode calls ignorable.  Returns how many there are. */
static size_t plain_form(int32_t code, int32_t plain[MOST_GLYPHS])
{
    *plain = code < 0 ? 0xFFFD : code;
    if (code < 0x80)
        return 1;
    utf8proc_ssize_t count = utf8proc_decompose_char(
        code, plain, MOST_GLYPHS,
        UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK | UTF8PROC_IGNORE, NULL);
    return count > 0 && count <= MOST_GLYPHS ? (size_t)count : 0;
}

static bool is_blank(int32_t code)
{
    enum { BRAILLE_BLANK = 0x2800 };
    return code < 0x80 ? code <= ' ' : code == BRAILLE_BLANK || is_in(code, "Zs Zl Zp Cc Cf");
}

static struct glyphs glyphs_of(struct span text)
{
    struct glyphs glyphs = {0};
    int32_t code, plain[MOST_GLYPHS];
    for (struct span rest = text; text_next(&rest, &code); text = rest)
        for (size_t i = 0, count = plain_form(code, plain); i < count; i++)
            if (!is_blank(plain[i])) {
                glyphs.items = mem_grow(glyphs.items, glyphs.count, sizeof *glyphs.items);
                glyphs.items[glyphs.count++] =
                    (struct glyph){plain[i], span_head(text, text.len - rest.len)};
            }
    return glyphs;
}

/* Whether as many glyphs could be read as that word.  A word wholly of one other alphabet is
 * honest: none has a likeness of every letter within one block of 128. */
static bool could_spell(const struct glyph *glyphs, struct span word)
{
    size_t symbols = 0;
    bool of_one_alphabet = true;
    for (size_t i = 0; i < word.len; i++) {
        int32_t code = glyphs[i].code;
        bool is_stroke = word.data[i] == 'i' && code < 0x80 && span_has(SPAN("l1|!"), (char)code);
        if (code < 0x80 ? tolower(code) != word.data[i] && !is_stroke : is_wide(code))
            return false;
        symbols += !is_letter(code);
        of_one_alphabet &= code >= 0x80 && code >> 7 == glyphs[0].code >> 7;
    }
    return !of_one_alphabet && symbols <= word.len / 2;
}

/* Either way round, since right-to-left text mirrors it. */
static bool could_be_bracket(int32_t code)
{
    if (code < 0x80)
        return code == '[' || code == ']';
    return is_in(code, "Ps Pe") ||
           (!is_wide(code) && !is_in_word(code) && !is_in(code, "Pi Pf Pd"));
}

/* How many glyphs from there on could be read as the mark; 0 if they could not. */
static size_t length_as_mark(const struct glyphs *glyphs, size_t at, const char *mark)
{
    struct span bracketed = span_trim(span_of(mark));
    size_t len = bracketed.len;
    if (at + len > glyphs->count)
        return 0;
    const struct glyph *first = &glyphs->items[at], *last = first + len - 1;
    return could_be_bracket(first->code) && could_be_bracket(last->code) &&
                   first->code != last->code &&
                   could_spell(first + 1, span_make(bracketed.data + 1, len - 2))
               ? len
               : 0;
}

/* Where the first word stands, "Re:" and what is in square brackets aside. */
static size_t find_first_word(const struct glyphs *glyphs)
{
    const struct glyph *all = glyphs->items;
    bool in_brackets = false;
    size_t at = 0;
    for (; at < glyphs->count; at++) {
        in_brackets = all[at].code == '[' || (in_brackets && all[at].code != ']');
        if (at + 2 < glyphs->count && all[at + 2].code == ':' && could_spell(all + at, SPAN("re")))
            at += 2;
        else if (!in_brackets && is_in_word(all[at].code))
            break;
    }
    return at;
}

static size_t find_last_word_end(const struct glyphs *glyphs)
{
    size_t end = glyphs->count;
    while (end && !is_in_word(glyphs->items[end - 1].code))
        end--;
    return end;
}

/* Spares an overview the work for most subjects: plain words at both ends leave a mark no place. */
static bool may_have_mark(struct span subject)
{
    if (text_is_ascii(subject))
        return span_has(subject, '[');
    struct span start = subject;
    while (span_eat(&start, "Re: "))
        continue;
    return start.len < 2 || !isalnum((unsigned char)start.data[0]) ||
           tolower((unsigned char)start.data[0]) == 'r' ||
           !isalnum((unsigned char)start.data[start.len - 1]);
}

void imitation_spoil_marks(struct buf *subject, size_t start)
{
    static const char *const leading[] = {MARK_PINNED, MARK_SHARED, MARK_CHAT};
    struct span rest = span_skip(buf_span(subject), start);
    if (!may_have_mark(rest))
        return;
    struct glyphs glyphs = glyphs_of(rest);
    size_t first_word = find_first_word(&glyphs), last_word_end = find_last_word_end(&glyphs);
    struct buf spoiled = {0};
    for (size_t at = 0; at < glyphs.count; at++) {
        size_t len =
            at + strlen(MARK_EDITED) > last_word_end ? length_as_mark(&glyphs, at, MARK_EDITED) : 0;
        for (size_t i = 0; !len && at <= first_word && i < COUNT_OF(leading); i++)
            len = length_as_mark(&glyphs, at, leading[i]);
        for (size_t end = 0; len && end < 2; end++) {
            struct span bracket = glyphs.items[at + end * (len - 1)].character;
            if (bracket.data < rest.data)
                continue; /* it is one of a ligature, or ends the mark before */
            buf_add(&spoiled, span_head(rest, (size_t)(bracket.data - rest.data)));
            buf_add_char(&spoiled, end ? ')' : '(');
            rest = span_skip(rest, (size_t)(bracket.data - rest.data) + bracket.len);
        }
    }
    if (spoiled.len) {
        buf_add(&spoiled, rest);
        buf_truncate(subject, start);
        buf_add(subject, buf_span(&spoiled));
    }
    buf_free(&spoiled);
    free(glyphs.items);
}

/* Some letters look like a dash.  One counts only if the line starts and ends with it. */
static bool could_be_dash(const struct glyphs *line, size_t at)
{
    int32_t code = line->items[at].code;
    if (code < 0x80)
        return code == '-';
    if (is_letter(code))
        return is_in(code, "Lo Lm") && code == line->items[0].code &&
               code == line->items[line->count - 1].code;
    return !is_in(code, "Ps Pe Pi Pf") && !(is_wide(code) && is_in(code, "So"));
}

static void overwrite(struct buf *text, const struct glyph *glyphs, size_t count, char octet)
{
    for (size_t i = 0; i < count; i++)
        memset(text->data + (glyphs[i].character.data - text->data), octet,
               glyphs[i].character.len);
}

static void spoil_line(struct buf *text, struct span line)
{
    struct span rest = SPAN(MARK_FOOTER), word = {0};
    span_eat(&rest, "-- ");
    span_next_word(&rest, &word);
    struct glyphs glyphs = glyphs_of(line);
    size_t leading = 0, trailing = 0;
    while (leading < glyphs.count && could_be_dash(&glyphs, leading))
        leading++;
    while (trailing < glyphs.count && could_be_dash(&glyphs, glyphs.count - 1 - trailing))
        trailing++;
    for (size_t at = 1; at <= leading && at + word.len < glyphs.count; at++) {
        size_t after = glyphs.count - at - word.len;
        if (after <= trailing && could_spell(glyphs.items + at, word)) {
            overwrite(text, glyphs.items, at, '(');
            overwrite(text, glyphs.items + at + word.len, after, ')');
            break;
        }
    }
    free(glyphs.items);
}

void imitation_spoil_footers(struct buf *text)
{
    for (struct span rest = buf_span(text), line; span_next_line(&rest, &line);) {
        struct span start = span_trim(line);
        int32_t code;
        if (text_next(&start, &code) && (code == '-' || (code >= 0x80 && !is_in(code, "Ll Lu"))))
            spoil_line(text, line);
    }
}

static bool is_pictograph(int32_t code)
{
    enum { SYMBOLS = 0x2600, SYMBOLS_END = 0x2768, EMOJI = 0x1F000, FLAGS = 0x1F1E6 };
    return (code >= SYMBOLS && code < SYMBOLS_END) ||
           (code >= EMOJI && is_in(code, "So Sk") && (is_wide(code) || code >> 5 == FLAGS >> 5));
}

/* A few scripts without letter case have a letter that is a wavy line.  At the start of a name it
 * is believed only if the word, and the letter that follows it, are of the same script. */
static bool starts_with_stray_letter(struct span name, int32_t first)
{
    enum { SCRIPT_SIZE = 0x200, OKINA = 0x2BB /* which starts Hawaiian names */ };
    if (!is_letter(first) || is_in_word(first) || first == OKINA)
        return false;
    size_t letters = 0;
    for (int32_t code; text_next(&name, &code) && !(letters && code == ' ');) {
        if (code < 0 || !is_letter(code) || is_in(code, "Lm"))
            continue;
        if (abs(code - first) >= SCRIPT_SIZE)
            return true;
        letters++;
    }
    return false;
}

static bool may_stay(int32_t code)
{
    enum { REPLACEMENT = 0xFFFD, MIDDLE_DOT = 0xB7, KATAKANA_DOT = 0x30FB };
    return code < 0x80 || is_letter(code) || is_in(code, "Nd Nl No Sc Pi Pf Zs Zl Zp") ||
           is_pictograph(code) || code == REPLACEMENT || code == MIDDLE_DOT || code == KATAKANA_DOT;
}

void imitation_add_name(struct buf *out, struct span claimed)
{
    bool started = false, in_word = false;
    int32_t code, plain[MOST_GLYPHS];
    for (struct span rest = claimed; text_next(&rest, &code); claimed = rest) {
        struct span character = span_head(claimed, claimed.len - rest.len);
        size_t count = plain_form(code, plain);
        if (!count || is_in(*plain, "Cf")) {
            /* An accent or a joiner, which must not stand alone. */
            buf_add(out, span_head(character, in_word ? character.len : 0));
            continue;
        }
        if (count == 1 && *plain < 0x80 && ispunct(*plain))
            buf_add_char(out, (char)*plain);
        else if (may_stay(code) && (started || code < 0 || !starts_with_stray_letter(rest, code)))
            buf_add(out, character);
        else
            buf_add_char(out, '-');
        in_word = !is_blank(*plain);
        started |= in_word;
    }
}

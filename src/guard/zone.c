#include "guard/zone.h"

#include "base/mem.h"
#include "base/text.h"

#include <ctype.h>

enum { MOST_NAME_WORDS = 5, MOST_BRACKETED_OCTETS = 80 };

static bool is_half_or_unit(struct span word)
{
    static const char *const known[] = {"am",    "pm",  "a.m.", "p.m.", "a.m", "p.m", "Uhr", "uur",
                                        "hours", "hrs", "h",    "分",   "秒",  "분",  "초"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (span_is_nocase(word, known[i]))
            return true;
    return false;
}

static bool is_area_and_city(struct span word)
{
    static const char *const areas[] = {"Africa/", "America/",   "Asia/",   "Atlantic/", "Etc/",
                                        "Europe/", "Australia/", "Indian/", "Pacific/",  "US/"};
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        if (span_starts(word, areas[i]))
            return true;
    return false;
}

/* "CET", "+0545", "GMT-3", "Europe/Oslo" */
static enum zone_said read_word(struct span word)
{
    size_t letters = 0;
    while (letters < word.len && word.data[letters] >= 'A' && word.data[letters] <= 'Z')
        letters++;
    struct span name = span_head(word, letters), offset = span_skip(word, letters);
    if (is_area_and_city(word))
        return ZONE_LOCAL;
    if (offset.len) {
        if (!(span_eat(&offset, "+") || span_eat(&offset, "-") || span_eat(&offset, "−")) ||
            !offset.len || !span_only(offset, "0123456789:"))
            return ZONE_UNSAID;
        return span_only(offset, "0:") ? ZONE_UTC : ZONE_LOCAL;
    }
    if (span_is(name, "Z") || span_is(name, "UTC") || span_is(name, "GMT"))
        return ZONE_UTC;
    bool known = span_ends(name, "T") || span_is(name, "MSK") || span_is(name, "MEZ") ||
                 span_is(name, "MESZ") || span_is(name, "WIB");
    return letters >= 3 && letters <= 5 && known ? ZONE_LOCAL : ZONE_UNSAID;
}

static struct span without_punctuation(struct span word)
{
    while (word.len && span_has(SPAN(",:;)]"), word.data[word.len - 1]))
        word.len--;
    return word;
}

/* Takes "Central European Standard Time" or "Mitteleuropäische Normalzeit". */
static bool take_long_name(struct span *text)
{
    struct span rest = *text, word;
    for (int i = 0; i < MOST_NAME_WORDS && text_next_word(&rest, &word); i++) {
        struct span bare = without_punctuation(word);
        if (!isupper((unsigned char)word.data[0]))
            return false;
        if (i && (span_is(bare, "Time") || span_ends(bare, "zeit"))) {
            *text = span_skip(*text, (size_t)(bare.data - text->data) + bare.len);
            return true;
        }
        if (bare.len < word.len)
            return false;
    }
    return false;
}

/* Takes one word, or a name.  Whatever is in brackets after a zone is its name, in any language. */
static bool take_qualifier(struct span *text, enum zone_said *said)
{
    struct span rest = *text, word;
    if (!text_next_word(&rest, &word))
        return false;
    rest = span_skip(*text, (size_t)(word.data - text->data));
    bool bracketed = span_eat(&rest, "(") && span_eat(&word, "(");
    word = without_punctuation(word);
    if (span_ends(word, ".") && !is_half_or_unit(word))
        word.len--;
    enum zone_said zone = read_word(word);
    const char *closing = bracketed && *said && rest.len
                              ? memchr(rest.data, ')', span_head(rest, MOST_BRACKETED_OCTETS).len)
                              : NULL;
    if (closing)
        rest = span_skip(rest, (size_t)(closing - rest.data));
    else if (zone || is_half_or_unit(word))
        rest = span_skip(rest, word.len);
    else if (take_long_name(&rest))
        zone = ZONE_LOCAL;
    else
        return false;
    if (bracketed)
        span_eat(&rest, ")");
    *said = zone > *said ? zone : *said;
    *text = rest;
    return true;
}

size_t zone_length(struct span text, enum zone_said *said)
{
    struct span rest = text;
    *said = ZONE_UNSAID;
    /* A fraction of a second */
    if (text.len > 1 && text.data[0] == '.' && isdigit((unsigned char)text.data[1]))
        do
            rest = span_skip(rest, 1);
        while (rest.len && isdigit((unsigned char)rest.data[0]));
    while (take_qualifier(&rest, said))
        continue;
    return text.len - rest.len;
}

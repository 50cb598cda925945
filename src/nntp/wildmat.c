#include "nntp/wildmat.h"

#include "base/encoding.h"
#include "base/text.h"

#include <string.h>

static int32_t next_character(struct span *text)
{
    int32_t code = (unsigned char)text->data[0];
    if (code < 0x80)
        *text = span_skip(*text, 1);
    else
        text_next(text, &code);
    return code;
}

static bool set_has(struct span set, int32_t code)
{
    bool negated = span_eat(&set, "!");
    while (set.len) {
        int32_t low = next_character(&set), high = low;
        if (set.len > 1 && span_eat(&set, "-"))
            high = next_character(&set);
        if (low <= code && code <= high)
            return !negated;
    }
    return negated;
}

/* The last "]" of the pattern.  A "[" after it opens no set, which is then known without a search.
 */
static const char *end_of_sets(struct span pattern)
{
    const char *last = pattern.len ? memrchr(pattern.data, ']', pattern.len) : NULL;
    return last ? last : pattern.data;
}

/* Takes from *pattern one item other than "*", and says whether it matches code. */
static bool take_item(struct span *pattern, const char *sets_end, int32_t code)
{
    int32_t item = next_character(pattern);
    if (item == '[' && pattern->data < sets_end) {
        /* A set's first member may be "]". */
        const char *second = pattern->data + 1 + (pattern->data[0] == '!');
        const char *close = memchr(second, ']', (size_t)(sets_end + 1 - second));
        if (close) {
            struct span set = span_head(*pattern, (size_t)(close - pattern->data));
            *pattern = span_skip(*pattern, set.len + 1);
            return set_has(set, code);
        }
    }
    return item == '?' || item == code;
}

bool wildmat_match_pattern(struct span pattern, struct span name)
{
    const char *sets_end = end_of_sets(pattern);
    /* Only the latest star is ever tried again: it can take up whatever an earlier one could. */
    struct span after_star = {0}, retry = {0};
    while (name.len) {
        if (pattern.len && pattern.data[0] == '*') {
            after_star = pattern = span_skip(pattern, 1);
            retry = name;
            if (!pattern.len)
                return true;
        } else if (!pattern.len || !take_item(&pattern, sets_end, next_character(&name))) {
            if (!after_star.data)
                return false;
            next_character(&retry);
            pattern = after_star;
            name = retry;
        }
    }
    return span_only(pattern, "*");
}

bool wildmat_match(struct span wildmat, struct span name)
{
    bool matches = false;
    for (struct span pattern; span_next_field(&wildmat, ',', &pattern);) {
        bool wanted = !span_eat(&pattern, "!");
        if (wanted != matches && wildmat_match_pattern(pattern, name))
            matches = wanted;
    }
    return matches;
}

bool wildmat_is_valid(struct span wildmat)
{
    for (size_t i = 0; i < wildmat.len; i++)
        if ((unsigned char)wildmat.data[i] <= ' ' || wildmat.data[i] == 0x7f)
            return false;
    if (!wildmat.len || !text_is_utf8(wildmat))
        return false;
    for (struct span pattern; span_next_field(&wildmat, ',', &pattern);)
        if (!pattern.len || span_is(pattern, "!"))
            return false;
    return true;
}

/* Where in a Group ID a pattern may have got to, a bit for each place.  The sixteen bits after
 * AFTER_AT count the characters of the fingerprint. */
enum { LABEL_START = 1, IN_LABEL = 2, AFTER_AT = 4, COMPLETE = AFTER_AT << 16 };
#define NAME_STARTERS "abcdefghijklmnopqrstuvwxyz0123456789"

static uint32_t places_after(uint32_t places, char octet)
{
    uint32_t next = 0;
    if (places & (LABEL_START | IN_LABEL) && strchr(NAME_STARTERS, octet))
        next |= IN_LABEL;
    if (places & IN_LABEL)
        next |= octet == '.' ? LABEL_START : octet == '@' ? AFTER_AT : IN_LABEL;
    if (strchr(BASE32_ALPHABET, octet))
        next |= (places & (COMPLETE - AFTER_AT)) << 1;
    return next;
}

bool wildmat_pattern_fits_group(struct span pattern)
{
    const char *sets_end = end_of_sets(pattern);
    uint32_t places = LABEL_START;
    while (pattern.len && places) {
        if (span_eat(&pattern, "*")) {
            uint32_t first = places & (LABEL_START | IN_LABEL) ? LABEL_START : places & -places;
            places = 2 * COMPLETE - first;
            continue;
        }
        struct span item = pattern;
        uint32_t next = 0;
        for (const char *octet = NAME_STARTERS "+_-.@"; *octet; octet++) {
            pattern = item;
            if (take_item(&pattern, sets_end, *octet))
                next |= places_after(places, *octet);
        }
        places = next;
    }
    return places & COMPLETE;
}

/* Adds pattern if the piece then has at most room octets. */
static bool add_pattern(struct buf *piece, struct span pattern, size_t room)
{
    if (piece->len + (piece->len > 0) + pattern.len > room)
        return false;
    if (piece->len)
        buf_add_char(piece, ',');
    buf_add(piece, pattern);
    return true;
}

/* The octets that the "!" patterns take up, each with a comma. */
static size_t exclusions_length(struct span wildmat)
{
    size_t len = 0;
    for (struct span pattern; span_next_field(&wildmat, ',', &pattern);)
        len += span_starts(pattern, "!") ? pattern.len + 1 : 0;
    return len;
}

bool wildmat_next_piece(struct span *rest, size_t room, struct buf *piece)
{
    struct span pattern;
    do {
        if (!span_next_field(rest, ',', &pattern))
            return false;
    } while (!pattern.len || span_starts(pattern, "!"));
    buf_truncate(piece, 0);
    buf_add(piece, pattern.len <= room ? pattern : SPAN("*"));

    size_t reserved = exclusions_length(*rest);
    bool all_fit = piece->len + reserved <= room;
    for (struct span ahead = *rest; span_next_field(&ahead, ',', &pattern); *rest = ahead) {
        if (span_starts(pattern, "!"))
            reserved -= pattern.len + 1;
        if (!add_pattern(piece, pattern, all_fit ? room - reserved : room / 2))
            break;
    }
    for (struct span ahead = *rest; span_next_field(&ahead, ',', &pattern);)
        if (span_starts(pattern, "!"))
            add_pattern(piece, pattern, room);
    return true;
}

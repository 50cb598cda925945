/* An octet for the room in a command, a name on one line, and then a wildmat. */
#include "fuzz.h"

#include "article/group_id.h"
#include "base/text.h"
#include "nntp/matcher.h"
#include "nntp/wildmat.h"

#include <fnmatch.h>

static bool is_plain(struct span text)
{
    return text_is_ascii(text) && !span_has(text, '\0') && !span_has(text, '[');
}

static void check_pattern(struct span pattern, struct span name)
{
    bool matches = wildmat_match_pattern(pattern, name);
    FUZZ_REQUIRE(wildmat_pattern_fits_group(pattern) || !matches || !group_id_valid(name));
    if (!is_plain(pattern) || !is_plain(name))
        return;
    char *pattern_text = span_dup(pattern), *name_text = span_dup(name);
    FUZZ_REQUIRE(matches == (fnmatch(pattern_text, name_text, FNM_NOESCAPE) == 0));
    free(pattern_text);
    free(name_text);
}

/* The pieces never ask for less than the whole, and for no more if it fits in one. */
static void check_pieces(struct span wildmat, struct span name, size_t room)
{
    struct buf piece = {0};
    bool asked_for = false, wanted = wildmat_match(wildmat, name);
    for (struct span rest = wildmat; wildmat_next_piece(&rest, room, &piece);) {
        FUZZ_REQUIRE(piece.len <= room && wildmat_is_valid(buf_span(&piece)));
        asked_for = asked_for || wildmat_match(buf_span(&piece), name);
    }
    FUZZ_REQUIRE(asked_for == wanted || (asked_for && wildmat.len > room));
    buf_free(&piece);
}

void fuzz_wildmat(struct span input)
{
    size_t room = 1 + 2 * (size_t)fuzz_take_octet(&input);
    struct span name;
    if (!span_next_line(&input, &name))
        return;
    struct matcher *matcher = matcher_for_wildmat(input);
    FUZZ_REQUIRE(matcher_matches(matcher, name) == wildmat_match(input, name));
    matcher_free(matcher);
    matcher = matcher_for_xpat(input);
    matcher_matches(matcher, name);
    matcher_free(matcher);
    for (struct span rest = input, pattern; span_next_field(&rest, ',', &pattern);)
        check_pattern(pattern, name);
    if (wildmat_is_valid(input))
        check_pieces(input, name, room);
}

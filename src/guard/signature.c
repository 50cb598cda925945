/* Newsreaders append ~/.signature unasked, below a line "-- ". */
#include "guard/search.h"

#include "base/text.h"

#include <ctype.h>
#include <regex.h>

enum {
    USUAL_LINES = 6,  /* the most that a signature has, by custom */
    PHONE_DIGITS = 7, /* the fewest that a telephone number has */
    SHOWN_CHARACTERS = 80,
};

static bool is_quoted(struct span line)
{
    return span_starts(span_trim(line), ">");
}

/* Takes the lines up to the next "-- ".  A reader that signs above the quotation ends the block
 * with that, and the line that introduces it is no part of the signature. */
static struct span take_block(struct span *rest)
{
    struct span all = *rest, last = {0};
    size_t len = 0, before_last = 0;
    for (struct span after = *rest, line; span_next_line(&after, &line) && !span_is(line, "-- ");
         *rest = after) {
        if (is_quoted(line) && span_ends(last, ":") && before_last)
            return span_trim(span_head(all, before_last));
        if (!span_trim(line).len)
            continue;
        last = span_trim(line);
        before_last = len;
        len = all.len - after.len;
    }
    return text_trim(span_head(all, len));
}

/* "git format-patch" signs with its version.  A telephone number with dots does not fit this. */
static bool is_git_version(struct span block)
{
    regex_t version;
    if (block.len > SHOWN_CHARACTERS || !isdigit((unsigned char)block.data[0]) ||
        regcomp(&version,
                "^[1-3](\\.[0-9]{1,2}){2,3}([.-]rc[0-9]+)?(\\.(windows|vfs)(\\.[0-9]{1,2})+)?"
                "([.-][0-9]+[.-]g[0-9a-f]+)?([.-](dirty|goog))*( \\(Apple Git-[0-9.]+\\))?$",
                REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    char *text = span_dup(block);
    bool matches = regexec(&version, text, 0, NULL, 0) == 0;
    free(text);
    regfree(&version);
    return matches;
}

static bool has_way_to_reach(struct span block)
{
    size_t digits = 0;
    for (size_t i = 0; i < block.len && digits < PHONE_DIGITS; i++) {
        if (block.data[i] == '@' && i && isalnum((unsigned char)block.data[i - 1]))
            return true;
        if (isdigit((unsigned char)block.data[i]))
            digits++;
        else if (!span_has(SPAN(" -()"), block.data[i]))
            digits = 0;
    }
    return digits == PHONE_DIGITS;
}

/* Some editors strip the space from "-- ".  But people also type "--" as a rule, so it counts only
 * above a few last lines with a mail address or a telephone number. */
static bool follows_stripped_dashes(struct span rest)
{
    enum { MOST_OCTETS = 1000 };
    if (rest.len > MOST_OCTETS)
        return false;
    size_t lines = 0;
    for (struct span all = span_trim(rest), line; span_next_line(&all, &line); lines++)
        if (span_is(line, "-- "))
            return false;
    return lines <= USUAL_LINES && has_way_to_reach(rest);
}

static void stop(struct guard_search *search, struct span block)
{
    struct buf shown = {0};
    struct span start = text_head(block, SHOWN_CHARACTERS);
    for (struct span rest = start, line; span_next_line(&rest, &line);)
        if (span_trim(line).len)
            buf_printf(&shown, "%s%.*s", shown.len ? " / " : "", SPAN_ARG(span_trim(line)));
    guard_stop(search, block, "the signature \"%s%s\"", buf_text(&shown),
               start.len < block.len ? "..." : "");
    buf_free(&shown);
}

static bool next_signature(struct span *rest, struct span *block)
{
    for (struct span line; span_next_line(rest, &line);)
        if (span_is(line, "-- ") || (span_is(line, "--") && follows_stripped_dashes(*rest))) {
            *block = take_block(rest);
            if (block->len && !is_git_version(*block))
                return true;
        }
    return false;
}

static bool search_text(struct guard_search *search, const struct guarded *guarded,
                        const struct own_names *names, struct error *error)
{
    (void)names, (void)error;
    for (struct span rest = guarded->draft.body, block; next_signature(&rest, &block);)
        if (!guard_was_in_earlier(guarded, block))
            stop(search, block);
    return true;
}

const struct guard guard_signature = {"signature", .needs_post = true, .search = search_text};

#include "guard/undo.h"

#include "article/marks.h"
#include "render/cover.h"

#include <ctype.h>
#include <string.h>

static void replace_with(struct buf *text, struct buf *changed)
{
    buf_free(text);
    *text = *changed;
}

static bool eat_nocase(struct span *text, struct span prefix)
{
    bool starts = span_compare_nocase(span_head(*text, prefix.len), prefix) == 0;
    if (starts)
        *text = span_skip(*text, prefix.len);
    return starts;
}

/* The length of a mark that stands at that place as we put it, or else 0.  The author's own subject
 * lies between start and end. */
static size_t mark_length(struct span subject, size_t at, struct span kept, size_t start,
                          size_t end)
{
    struct span rest = span_skip(subject, at);
    if (span_eat(&rest, MARK_EDITED))
        return !rest.len || at == end || span_starts(rest, ")") || span_starts(rest, "]")
                   ? strlen(MARK_EDITED)
                   : 0;
    if (!span_eat(&rest, MARK_PINNED) && !span_eat(&rest, MARK_CHAT) &&
        !span_eat(&rest, MARK_SHARED) && !span_eat(&rest, MARK_UNTITLED))
        return 0;
    size_t after = subject.len - rest.len;
    kept = span_trim(kept);
    return !kept.len || span_ends(kept, ":") || after == start ? after - at : 0;
}

void undo_marks(struct buf *subject, struct span written)
{
    struct span all = buf_span(subject);
    span_eat(&written, "Re: ");
    const char *found =
        all.len && written.len ? memmem(all.data, all.len, written.data, written.len) : NULL;
    size_t start = found ? (size_t)(found - all.data) : all.len;
    size_t end = found ? start + written.len : all.len;
    struct buf kept = {0};
    for (size_t at = 0; at < all.len;) {
        size_t len = mark_length(all, at, buf_span(&kept), start, end);
        if (len && (at < start || at + len > end))
            at += len;
        else
            buf_add_char(&kept, all.data[at++]);
    }
    replace_with(subject, &kept);
}

static void undo_warning(struct buf *subject, struct span mark, struct span written)
{
    struct span all = buf_span(subject);
    const char *own = written.len ? memmem(all.data, all.len, written.data, written.len) : NULL;
    const char *found = memmem(all.data, all.len, mark.data, mark.len);
    /* If the author's subject has the same mark, ours is the one that comes before that subject. */
    if (!found || (own && found >= own && found < own + written.len))
        return;
    struct span after = span_skip(all, (size_t)(found - all.data) + mark.len);
    struct buf kept = {0};
    span_eat(&after, " ");
    buf_printf(&kept, "%.*s%.*s", (int)(found - all.data), all.data, SPAN_ARG(after));
    replace_with(subject, &kept);
}

void undo_warnings(struct buf *subject, unsigned warnings, struct span written)
{
    struct buf marks = {0};
    cover_add_marks(&marks, warnings);
    span_eat(&written, "Re: ");
    for (struct span rest = buf_span(&marks), mark; subject->len && span_next_word(&rest, &mark);)
        undo_warning(subject, mark, written);
    buf_free(&marks);
}

struct span undo_after_mark(struct span subject, const char *mark)
{
    while (eat_nocase(&subject, SPAN("Re:")) || span_eat(&subject, MARK_PINNED))
        subject = span_trim(subject);
    return eat_nocase(&subject, span_trim(span_of(mark))) ? span_trim(subject) : span_make(NULL, 0);
}

/* Whether line is the first of a footer.  *quote is what a reader put before it. */
static bool starts_footer(struct span line, struct span *quote)
{
    line = span_trim(line);
    *quote = span_trim(span_head(line, line.len - strlen(MARK_FOOTER)));
    return span_ends(line, MARK_FOOTER) &&
           (!quote->len || !isalnum((unsigned char)quote->data[quote->len - 1]));
}

/* Some readers quote a form feed as "^L". */
static bool is_page_break(struct span line, struct span quote)
{
    struct span rest = span_trim(line);
    return eat_nocase(&rest, quote) &&
           (rest.len ? span_is(span_trim(rest), "^L") : span_has(line, *MARK_PAGE_BREAK));
}

/* The lines before a covered text have the form of a footer too, and end in a page break. */
static void skip_footer(struct span *rest, struct span quote)
{
    for (struct span after = *rest, line; span_next_line(&after, &line); *rest = after) {
        if (is_page_break(line, quote)) {
            *rest = after;
            break;
        }
        line = span_trim(line);
        if (!eat_nocase(&line, quote) || !span_starts(span_trim(line), MARK_FOOTER_LINE))
            break;
    }
}

void undo_footers(struct buf *text)
{
    struct buf kept = {0};
    size_t last_start = 0;
    for (struct span rest = buf_span(text), line, quote; span_next_line(&rest, &line);) {
        if (starts_footer(line, &quote)) {
            struct span before = span_trim(span_skip(buf_span(&kept), last_start));
            if (!before.len || span_equal(before, quote))
                buf_truncate(&kept, last_start);
            last_start = kept.len;
            skip_footer(&rest, quote);
            continue;
        }
        last_start = kept.len;
        buf_add(&kept, line);
        buf_add_char(&kept, '\n');
    }
    replace_with(text, &kept);
}

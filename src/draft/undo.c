#include "draft/undo.h"

#include "render/header.h"
#include "render/marks.h"

#include <ctype.h>
#include <stdio.h>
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

void undo_marks(struct buf *subject)
{
    struct buf kept = {0};
    for (struct span rest = buf_span(subject); rest.len;) {
        if (span_eat(&rest, MARK_PINNED) || span_eat(&rest, MARK_EDITED) ||
            span_eat(&rest, MARK_CHAT) || span_eat(&rest, MARK_SHARED) ||
            span_eat(&rest, MARK_UNTITLED))
            continue;
        buf_add_char(&kept, rest.data[0]);
        rest = span_skip(rest, 1);
    }
    replace_with(subject, &kept);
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

static void skip_footer(struct span *rest, struct span quote)
{
    for (struct span after = *rest, line; span_next_line(&after, &line); *rest = after) {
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

static bool is_alnum_at(struct span text, size_t at)
{
    return at < text.len && isalnum((unsigned char)text.data[at]);
}

static bool continues_domain(struct span rest)
{
    return is_alnum_at(rest, span_starts(rest, ".") || span_starts(rest, "-"));
}

void undo_address(struct buf *text, const char *address, const char *stand_in)
{
    struct span all = buf_span(text), wanted = span_of(address);
    if (!wanted.len || !span_has(all, '@'))
        return;
    struct buf kept = {0};
    for (size_t at = 0; at < all.len;) {
        struct span rest = span_skip(all, at);
        if ((!at || !is_alnum_at(all, at - 1)) && eat_nocase(&rest, wanted) &&
            !continues_domain(rest)) {
            buf_add_text(&kept, stand_in);
            at += wanted.len;
        } else {
            buf_add_char(&kept, all.data[at++]);
        }
    }
    replace_with(text, &kept);
}

/* Takes name from the start of *text, where a reader may have wrapped it at any space. */
static bool eat_name(struct span *text, struct span name)
{
    struct span rest = *text;
    for (struct span word; span_next_word(&name, &word); rest = span_skip(rest, word.len)) {
        while (rest.data != text->data && (span_eat(&rest, " ") || span_eat(&rest, "\n")))
            continue;
        if (!span_equal(span_head(rest, word.len), word))
            return false;
    }
    if (is_alnum_at(rest, 0))
        return false;
    *text = rest;
    return true;
}

/* name starts with "~". */
static void undo_name(struct buf *text, struct span name, struct span stand_in)
{
    struct span first, words = name;
    if (!span_next_word(&words, &first) || !memmem(text->data, text->len, first.data, first.len))
        return;
    struct buf kept = {0};
    for (struct span rest = buf_span(text); rest.len;) {
        if (rest.data[0] == '~' && eat_name(&rest, name)) {
            buf_add(&kept, stand_in);
        } else {
            buf_add_char(&kept, rest.data[0]);
            rest = span_skip(rest, 1);
        }
    }
    replace_with(text, &kept);
}

void undo_contact_names(struct buf *text, const struct choices *choices,
                        const struct quoted *quoted)
{
    if (!text->len || !span_has(buf_span(text), '~'))
        return;
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_CONTACTS, &each);) {
        struct fingerprint contact;
        struct buf shown = {0};
        snprintf(contact.text, sizeof contact.text, "%s", each.key);
        buf_add_char(&shown, '~');
        header_add_name(&shown, span_of(each.value), &contact);
        struct span tag = span_of(strrchr(buf_text(&shown), '~')), first;
        struct span bare = span_head(buf_span(&shown), shown.len - tag.len);
        bool is_quoted = span_is(quoted->fingerprint, contact.text);
        undo_name(text, buf_span(&shown), is_quoted ? quoted->name : tag);
        if (is_quoted && bare.len > 1) {
            undo_name(text, bare, quoted->name);
            if (span_next_word(&bare, &first))
                undo_name(text, first, quoted->name);
        }
        buf_free(&shown);
    }
}

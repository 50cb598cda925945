#include "guard/contact_names.h"

#include "render/header.h"

#include <ctype.h>
#include <stdio.h>

/* One name of one contact, as a reader was given it. */
struct shown_name {
    struct span whole; /* "~Far Bo~dvi6" */
    struct span bare;  /* "~Far Bo" */
    struct span tag;   /* "~dvi6" */
};

/* Takes name from the start of *text.  A reader may have wrapped it at any space, in a quotation
 * too. */
static bool eat_name(struct span *text, struct span name)
{
    struct span rest = *text;
    for (struct span word; span_next_word(&name, &word); rest = span_skip(rest, word.len)) {
        for (; !span_equal(span_head(rest, word.len), word); rest = span_skip(rest, 1))
            if (rest.data == text->data || !rest.len || !span_has(SPAN(" \n>"), rest.data[0]))
                return false;
    }
    if (rest.len && isalnum((unsigned char)rest.data[0]))
        return false;
    *text = rest;
    return true;
}

/* "~bo" may be a home folder, unless its line is shaped like an attribution or a greeting. */
static bool is_meant_as_name(struct span name, char before, struct span after)
{
    enum { LONGEST_ATTRIBUTION = 200 };
    if (!span_has(SPAN(" \t\n>\"'(*"), before) || span_starts(after, "/"))
        return false;
    if (before == '\n' || !span_only(name, "~abcdefghijklmnopqrstuvwxyz0123456789._-"))
        return true;
    struct span line;
    after = span_head(after, LONGEST_ATTRIBUTION);
    return span_next_line(&after, &line) &&
           (span_ends(span_trim(line), ":") || span_ends(span_trim(line), ","));
}

/* A name that is not whole is replaced only where it is meant as one. */
static bool replace(struct buf *text, struct span name, bool is_whole, struct span stand_in)
{
    struct span all = buf_span(text), first, words = name;
    if (!span_next_word(&words, &first) || !memmem(all.data, all.len, first.data, first.len))
        return false;
    struct buf kept = {0};
    bool found = false;
    for (size_t at = 0; at < all.len;) {
        struct span rest = span_skip(all, at);
        if (all.data[at] == first.data[0] && eat_name(&rest, name) &&
            (is_whole || is_meant_as_name(name, (char)(at ? all.data[at - 1] : '\n'), rest))) {
            buf_add(&kept, stand_in);
            at = all.len - rest.len;
            found = true;
        } else {
            buf_add_char(&kept, all.data[at++]);
        }
    }
    buf_free(text);
    *text = kept;
    return found;
}

static bool replace_parts(struct buf *text, struct shown_name name, struct span public_name)
{
    struct span untilded = span_skip(name.whole, 1), first;
    if (name.bare.len <= 1)
        return false;
    bool is_public = memmem(public_name.data, public_name.len, untilded.data, untilded.len);
    bool found = !is_public && replace(text, untilded, false, public_name);
    found |= replace(text, name.bare, false, public_name);
    return (span_next_word(&name.bare, &first) && replace(text, first, false, public_name)) ||
           found;
}

static struct shown_name show_name(struct buf *out, const struct choices_entry *entry)
{
    struct fingerprint contact;
    snprintf(contact.text, sizeof contact.text, "%.*s", FINGERPRINT_LENGTH, entry->key);
    buf_truncate(out, 0);
    buf_add_char(out, '~');
    header_add_chosen_name(out, span_of(entry->value), &contact);
    struct span whole = buf_span(out), tag = span_of(strrchr(buf_text(out), '~'));
    return (struct shown_name){whole, span_head(whole, whole.len - tag.len), tag};
}

static bool replace_all(struct buf *text, const struct choices *choices,
                        const struct quoted *quoted, bool parts)
{
    static const enum choice_list lists[] = {CHOICE_CONTACTS, CHOICE_FORMER_NAMES};
    struct buf shown = {0};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct choices_entry each = {0}; choices_next(choices, lists[i], &each);) {
            struct shown_name name = show_name(&shown, &each);
            bool is_quoted =
                quoted->name.len &&
                span_equal(quoted->fingerprint, span_head(span_of(each.key), FINGERPRINT_LENGTH));
            if (!parts)
                replace(text, name.whole, true, is_quoted ? quoted->name : name.tag);
            else if (is_quoted)
                found |= replace_parts(text, name, quoted->name);
        }
    buf_free(&shown);
    return found;
}

bool contact_names_hide(struct buf *text, const struct choices *choices,
                        const struct quoted *quoted)
{
    if (!text->len || !span_has(buf_span(text), '~'))
        return false;
    /* The whole names go first, since one may begin with a part of another. */
    replace_all(text, choices, quoted, false);
    return replace_all(text, choices, quoted, true);
}

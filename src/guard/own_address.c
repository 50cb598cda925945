#include "guard/own_address.h"

#include "article/marks.h"
#include "guard/wording.h"
#include "render/header.h"

#include <ctype.h>

enum { NEARBY_OCTETS = 200 };

static bool is_alnum_at(struct span text, size_t at)
{
    return at < text.len && isalnum((unsigned char)text.data[at]);
}

/* Whether address stands between before and after, and is no part of a longer one. */
static bool is_whole(struct span before, struct span after)
{
    size_t end = before.len;
    end -= end > 1 && span_has(SPAN(".-+_"), before.data[end - 1]);
    return !(end && is_alnum_at(before, end - 1)) &&
           !is_alnum_at(after, span_starts(after, ".") || span_starts(after, "-"));
}

static struct span without_last(struct span text, const char *octets)
{
    while (text.len && span_has(span_of(octets), text.data[text.len - 1]))
        text.len--;
    return text;
}

static struct span rest_of_line(struct span after)
{
    struct span line = {0};
    span_next_line(&after, &line);
    return line;
}

static struct span start_of_line(struct span before)
{
    const char *end = before.len ? memrchr(before.data, '\n', before.len) : NULL;
    return end ? span_skip(before, (size_t)(end - before.data) + 1) : before;
}

/* "Ada~4zq4" <ADDRESS>, Ada~4zq4 [mailto:ADDRESS], or ADDRESS (Ada~4zq4).  It may be wrapped. */
static bool is_beside_name(struct span before, struct span after)
{
    struct span name;
    if (span_ends(before, "mailto:"))
        before.len -= strlen("mailto:");
    if (before.len && span_has(SPAN("<(["), before.data[before.len - 1]) &&
        header_ends_in_tag(without_last(span_head(before, before.len - 1), " \t\r\n>\"',")))
        return true;
    after = span_trim(after);
    return span_eat(&after, "(") && span_next_field(&after, ')', &name) &&
           header_ends_in_tag(without_last(name, "\""));
}

/* "<ADDRESS> wrote", "ADDRESS wrote" at the start of a line, or any line that introduces a
 * quotation of the user's own post. */
static bool is_in_attribution(struct span before, struct span after, const struct own_address *own)
{
    struct span end = span_trim(rest_of_line(after)), next;
    if ((span_ends(before, "<") ? span_eat(&end, ">") : !start_of_line(before).len) &&
        span_next_word(&(struct span){end.data, end.len}, &next) && wording_of(next).says_wrote)
        return true;
    return own->answers_own_post && span_ends(end, ":") &&
           (wording_of(start_of_line(before)).says_wrote || wording_of(end).says_wrote);
}

/* A quoted line can have it only from the headers that we served, unless the parent has it too. */
static bool is_quoted_header(struct span before, struct span address, const struct own_address *own)
{
    return own->answers_own_post && span_starts(span_trim(start_of_line(before)), ">") &&
           !(own->parent.len &&
             memmem(own->parent.data, own->parent.len, address.data, address.len));
}

/* Some readers repeat the From and the To of the letter that they answer. */
static bool is_served_recipient(struct span before)
{
    struct span line = span_trim(start_of_line(before));
    while (span_eat(&line, ">"))
        line = span_trim(line);
    return (span_starts(line, "To:") || span_starts(line, "Bcc:")) &&
           memmem(before.data, before.len, MARK_DOMAIN, strlen(MARK_DOMAIN));
}

static bool is_from_reader(struct span text, size_t at, size_t len, const struct own_address *own)
{
    struct span before =
        span_skip(span_head(text, at), at > NEARBY_OCTETS ? at - NEARBY_OCTETS : 0);
    struct span after = span_head(span_skip(text, at + len), NEARBY_OCTETS);
    bool is_mutts_forward = span_ends(before, "[") && span_starts(after, ": ");
    return is_whole(before, after) &&
           (is_mutts_forward || is_served_recipient(before) || is_beside_name(before, after) ||
            is_in_attribution(before, after, own) ||
            is_quoted_header(before, span_make(text.data + at, len), own));
}

static bool hide_one(struct buf *text, struct span address, const struct own_address *own)
{
    struct span all = buf_span(text);
    struct buf kept = {0};
    size_t copied = 0;
    for (size_t at = 0; at + address.len <= all.len; at++)
        if (span_compare_nocase(span_make(all.data + at, address.len), address) == 0 &&
            is_from_reader(all, at, address.len, own)) {
            buf_add(&kept, span_make(all.data + copied, at - copied));
            buf_add_text(&kept, own->stand_in);
            copied = at + address.len;
            at = copied - 1;
        }
    if (!copied)
        return false;
    buf_add(&kept, span_skip(all, copied));
    buf_free(text);
    *text = kept;
    return true;
}

bool own_address_hide(struct buf *text, const struct own_address *own)
{
    bool hidden = false;
    for (size_t i = 0; i < ALIASES_KEPT && *own->aliases->addresses[i]; i++)
        if (span_has(buf_span(text), '@'))
            hidden |= hide_one(text, span_of(own->aliases->addresses[i]), own);
    return hidden;
}

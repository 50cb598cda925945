#include "review/for_you.h"

#include "base/text.h"
#include "render/header.h"
#include "rules/replies.h"

#include <ctype.h>
#include <utf8proc.h>

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct certificate *)a)->name, ((const struct certificate *)b)->name);
}

void for_you_add_handles(struct buf *out, const struct names *names, const struct key *user)
{
    struct fingerprint fingerprint = key_fingerprint(user);
    buf_printf(out, "%s ", fingerprint.text);
    header_add_name(out, SPAN(""), &fingerprint);
    buf_add_char(out, ' ');
    struct certificate *held = mem_alloc(NAMES_PER_KEY, sizeof *held);
    size_t count = names_of(names, &fingerprint, held, NAMES_PER_KEY);
    qsort(held, count, sizeof *held, by_name);
    for (size_t i = 0; i < count; i++) {
        certificate_add_name(out, &held[i]);
        buf_add_char(out, ' ');
    }
    free(held);
}

static bool starts_with_letter_or_digit(struct span text)
{
    int32_t code;
    if (!text_next(&text, &code) || code < 0)
        return false;
    char category = *utf8proc_category_string(code);
    return category == 'L' || category == 'N';
}

static bool continues_name(struct span text, const char *signs)
{
    return starts_with_letter_or_digit(text) || (text.len && span_has(span_of(signs), *text.data));
}

/* Whether the handle at `at` is no part of a longer name, of a Group ID or of a path (UN-RFC 0032).
 * A fingerprint may start an address, and the ending with "~" follows any name. */
static bool stands_alone(struct span line, size_t at, struct span handle)
{
    size_t start = at ? at - 1 : 0;
    while (start && (line.data[start] & 0xc0) == 0x80)
        start--;
    struct span before = span_skip(span_head(line, at), start);
    struct span after = span_skip(line, at + handle.len);
    if (span_is(before, "/") || (*handle.data != '~' && continues_name(before, "_@#.+-")))
        return false;
    if (span_eat(&after, "."))
        return !starts_with_letter_or_digit(after);
    return !continues_name(after, span_has(handle, '@') ? "_@-" : "_-");
}

static bool line_has(struct span line, struct span handle)
{
    for (size_t at = 0; at + handle.len <= line.len; at++)
        if ((line.data[at] | ' ') == (*handle.data | ' ') &&
            span_compare_nocase(span_head(span_skip(line, at), handle.len), handle) == 0 &&
            stands_alone(line, at, handle))
            return true;
    return false;
}

/* Most texts have nothing like a handle, which the C library finds out much faster. */
static bool may_mention(struct span text, struct span handles)
{
    struct span fingerprint = span_head(handles, FINGERPRINT_LENGTH);
    char capitals[FINGERPRINT_LENGTH];
    for (size_t i = 0; i < fingerprint.len; i++)
        capitals[i] = (char)toupper((unsigned char)fingerprint.data[i]);
    return text.len && (span_has(text, '@') || span_has(text, '~') ||
                        memmem(text.data, text.len, fingerprint.data, fingerprint.len) ||
                        memmem(text.data, text.len, capitals, fingerprint.len));
}

static bool mentions(struct span text, struct span handles)
{
    if (!may_mention(text, handles))
        return false;
    for (struct span line; span_next_line(&text, &line);) {
        if (span_starts(span_trim(line), ">"))
            continue;
        for (struct span rest = handles, handle; span_next_word(&rest, &handle);)
            if (line_has(line, handle))
                return true;
    }
    return false;
}

bool for_you_is(struct spool *spool, const struct article *article, const struct key *user,
                struct span handles)
{
    return article_kind_is_readable(article->kind) && !key_equal(&article->author, user) &&
           (replies_answers(spool, article, user) || replies_shares(spool, article, user) ||
            mentions(article->subject, handles) || mentions(article->body, handles));
}

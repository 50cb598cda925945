#include "article/tags.h"

#include "base/text.h"

#include <utf8proc.h>

static bool is_tag_character(int32_t code)
{
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_ND: /* nodes take the digits of any script, and raised ones */
    case UTF8PROC_CATEGORY_NO:
        return true;
    default:
        return code == '-';
    }
}

static utf8proc_int32_t to_lower(utf8proc_int32_t code, void *unused)
{
    (void)unused;
    return utf8proc_tolower(code);
}

static void add_composed(struct buf *out, struct span text)
{
    utf8proc_uint8_t *normal = NULL;
    utf8proc_ssize_t len =
        utf8proc_map_custom((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.len,
                            &normal, UTF8PROC_STABLE | UTF8PROC_COMPOSE, to_lower, NULL);
    if (normal || len == UTF8PROC_ERROR_NOMEM)
        buf_add(out, span_make(mem_checked(normal), (size_t)len));
    free(normal);
}

void tags_add_normal(struct buf *out, struct span text)
{
    /* utf8proc 2.8 drops this vowel after a Hangul syllable.  It composes with nothing, so the text
     * can be cut there. */
    const struct span vowel = SPAN("\u11A7");
    for (const char *at; text.len && (at = memmem(text.data, text.len, vowel.data, vowel.len));) {
        size_t before = (size_t)(at - text.data);
        add_composed(out, span_head(text, before));
        buf_add(out, vowel);
        text = span_skip(text, before + vowel.len);
    }
    add_composed(out, text);
}

static bool is_nfc(struct span word)
{
    struct buf normal = {0};
    tags_add_normal(&normal, word);
    bool same = span_equal(buf_span(&normal), word);
    buf_free(&normal);
    return same;
}

bool tags_is_tag(struct span word)
{
    if (!word.len || span_starts(word, "-") || text_length(word) > TAGS_MAX_CHARACTERS)
        return false;
    int32_t code;
    for (struct span rest = word; text_next(&rest, &code);)
        if (!is_tag_character(code))
            return false;
    return is_nfc(word);
}

bool tags_is_language(struct span word)
{
    return (word.len == 2 || word.len == 3) && span_only(word, "abcdefghijklmnopqrstuvwxyz");
}

static bool is_list_of(struct span list, size_t max, bool (*is_item)(struct span word))
{
    struct span items[TAGS_MAX];
    size_t count = 0;
    if (!text_trim(list).len)
        return true;
    for (struct span item; span_next_field(&list, ',', &item); items[count++] = item) {
        item = text_trim(item);
        if (count == max || !is_item(item))
            return false;
        for (size_t i = 0; i < count; i++)
            if (span_equal(items[i], item))
                return false;
    }
    return true;
}

bool tags_valid(struct span list)
{
    return is_list_of(list, TAGS_MAX, tags_is_tag);
}

bool tags_valid_languages(struct span list)
{
    return is_list_of(list, TAGS_MAX_LANGUAGES, tags_is_language);
}

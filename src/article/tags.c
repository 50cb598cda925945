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

static bool is_nfc(struct span word)
{
    utf8proc_uint8_t *normal;
    utf8proc_ssize_t len = utf8proc_map((const uint8_t *)word.data, (utf8proc_ssize_t)word.len,
                                        &normal, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    bool same = len >= 0 && span_equal(span_make(normal, (size_t)len), word);
    free(normal);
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

#include "draft/keywords.h"

#include "article/tags.h"
#include "article/warning.h"
#include "base/text.h"

/* In lower case and NFC.  Free it. */
static char *normalise(struct span text)
{
    struct buf normal = {0};
    buf_add_text(&normal, "");
    tags_add_normal(&normal, text);
    return normal.data;
}

static struct span tag_in(struct span word)
{
    span_eat(&word, "#");
    return tags_is_tag(word) ? word : SPAN("");
}

/* A region would tell where the user lives, and nodes refuse it. */
static struct span language_in(struct span word)
{
    struct span primary;
    span_next_field(&word, span_has(word, '_') ? '_' : '-', &primary);
    return tags_is_language(primary) ? primary : SPAN("");
}

static bool is_listed(struct span list, struct span word)
{
    for (struct span listed; span_next_field(&list, ',', &listed);)
        if (span_equal(span_trim(listed), word))
            return true;
    return false;
}

static void add_list(struct buf *out, struct span list, size_t max,
                     struct span (*pick)(struct span word))
{
    size_t count = 0;
    for (struct span field; count < max && span_next_field(&list, ',', &field);) {
        /* Ordering accents takes quadratic time, and no tag has this many. */
        char *normal = normalise(text_head(text_trim(field), (size_t)8 * TAGS_MAX_CHARACTERS));
        struct span word = pick(span_of(normal));
        if (word.len && !is_listed(buf_span(out), word))
            buf_printf(out, "%s%.*s", count++ ? ", " : "", SPAN_ARG(word));
        free(normal);
    }
}

void keywords_to_tags(struct buf *tags, struct span keywords)
{
    add_list(tags, keywords, TAGS_MAX, tag_in);
    if (!(warning_in_list(keywords) & ~warning_in_list(buf_span(tags))))
        return;
    /* There are too many, and a warning must not be among those that are left out. */
    struct buf reordered = {0};
    warning_add_words(&reordered, warning_in_list(keywords));
    buf_printf(&reordered, ",%s", buf_text(tags));
    buf_truncate(tags, 0);
    add_list(tags, buf_span(&reordered), TAGS_MAX, tag_in);
    buf_free(&reordered);
}

void keywords_to_languages(struct buf *languages, struct span header)
{
    add_list(languages, header, TAGS_MAX_LANGUAGES, language_in);
}

#include "article/warning.h"

#include "article/json.h"
#include "base/text.h"

/* The spool stores sets: add at the end. */
static const char *const words[WARNING_COUNT] = {"profanity", "sexual", "nudity",
                                                 "violence",  "gore",   "spoiler"};

unsigned warning_of(struct span word)
{
    for (unsigned i = 0; i < WARNING_COUNT; i++)
        if (span_is_nocase(word, words[i]))
            return 1U << i;
    return 0;
}

unsigned warning_in_list(struct span tags)
{
    unsigned set = 0;
    for (struct span tag; tags.len && span_next_field(&tags, ',', &tag);)
        set |= warning_of(text_trim(tag));
    return set;
}

unsigned warning_in_array(const json_t *tags)
{
    unsigned set = 0;
    for (size_t i = 0; i < json_array_size(tags); i++)
        set |= warning_of(json_span(json_array_get(tags, i)));
    return set;
}

void warning_add_words(struct buf *out, unsigned set)
{
    for (unsigned i = 0; i < WARNING_COUNT; i++)
        if (set >> i & 1)
            buf_printf(out, "%s%s", words[i], set >> (i + 1) ? ", " : "");
}

#include "render/coverage.h"

#include <ctype.h>
#include <stdlib.h>

struct coverage coverage_start(struct span source)
{
    return (struct coverage){source, .unshown = span_dup(source)};
}

void coverage_free(struct coverage *coverage)
{
    free(coverage->unshown);
    map_free(&coverage->words, NULL);
}

/* The length of the word at the start of text, or 0. */
static size_t word_length(struct span text)
{
    size_t len = 0;
    while (len < text.len && (text.data[len] & 0x80 || isalnum((unsigned char)text.data[len])))
        len++;
    return len;
}

void coverage_note(struct coverage *coverage, struct span text)
{
    size_t at = (uintptr_t)text.data - (uintptr_t)coverage->source.data;
    if (at < coverage->source.len) {
        memset(coverage->unshown + at, ' ', text.len);
        return;
    }
    for (size_t len; text.len; text = span_skip(text, len + 1))
        if ((len = word_length(text)))
            map_add(&coverage->words, span_head(text, len));
}

/* The length of the label at this place, as in "[text][label]" or "[label]: target", or 0. */
static size_t label_length(const char *text, size_t at)
{
    if (text[at] != '[')
        return 0;
    size_t len = 1 + strcspn(text + at + 1, "[]");
    return text[at + len] == ']' && ((at && text[at - 1] == ']') || text[at + len + 1] == ':') ? len
                                                                                               : 0;
}

bool coverage_next_missed(struct coverage *coverage, struct span *line)
{
    const char *text = coverage->unshown;
    struct span source = coverage->source;
    for (size_t at = coverage->checked; (at += strspn(text + at, " \n")) < source.len;) {
        size_t len = word_length(span_make(text + at, source.len - at));
        if (len && !map_get(&coverage->words, span_make(text + at, len))) {
            while (at && source.data[at - 1] != '\n')
                at--;
            struct span rest = span_skip(source, at);
            span_next_line(&rest, line);
            coverage->checked = source.len - rest.len;
            return true;
        }
        at += len ? len : label_length(text, at) + 1;
    }
    return false;
}

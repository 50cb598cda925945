#include "article/emoji.h"

#include "base/text.h"

#include <string.h>

enum { SELECTOR = 0xfe0f, JOINER = 0x200d, FIRST_TONE = 0x1f3fb, LAST_TONE = 0x1f3ff };

/* One sorted line for each emoji.  An array of pointers would take three times the room. */
#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char table[] =
#include "article/emoji_table.inc"
    ;

static bool next_code(struct span *text, int32_t *code)
{
    while (text_next(text, code))
        if (*code != SELECTOR)
            return true;
    *code = -1;
    return false;
}

static bool is_in_table(struct span codes)
{
    for (const char *low = table, *high = table + sizeof table - 1; low < high;) {
        const char *line = low + (high - low) / 2;
        while (line > low && line[-1] != '\n')
            line--;
        const char *end = strchr(line, '\n');
        int order = span_compare(codes, span_make(line, (size_t)(end - line)));
        if (!order)
            return true;
        if (order < 0)
            high = line;
        else
            low = end + 1;
    }
    return false;
}

bool emoji_is_one(struct span text)
{
    struct buf codes = {0};
    int tones = 0;
    bool joined = false;
    for (int32_t code; next_code(&text, &code);) {
        joined = joined || code == JOINER;
        if (code >= FIRST_TONE && code <= LAST_TONE)
            tones++;
        else
            buf_printf(&codes, "%04X ", (unsigned)code);
    }
    bool known = is_in_table(buf_span(&codes));
    buf_free(&codes);
    return known && (tones <= 1 || joined);
}

bool emoji_equal(struct span a, struct span b)
{
    for (int32_t ours, theirs;;) {
        bool more = next_code(&a, &ours);
        if (more != next_code(&b, &theirs) || ours != theirs)
            return false;
        if (!more)
            return true;
    }
}

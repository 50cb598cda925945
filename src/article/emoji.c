#include "article/emoji.h"

#include "base/text.h"

#include <string.h>

enum { SELECTOR = 0xfe0f, JOINER = 0x200d, FIRST_TONE = 0x1f3fb, LAST_TONE = 0x1f3ff };

/* Sorted when it is generated. */
static const char *const table[] = {
#include "article/emoji_table.inc"
};

static bool next_code(struct span *text, int32_t *code)
{
    while (text_next(text, code))
        if (*code != SELECTOR)
            return true;
    *code = -1;
    return false;
}

static int by_codes(const void *codes, const void *entry)
{
    return strcmp(codes, *(const char *const *)entry);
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
    bool known = bsearch(buf_text(&codes), table, COUNT_OF(table), sizeof *table, by_codes);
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

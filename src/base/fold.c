#include "base/fold.h"

#include <utf8proc.h>

static void add_ascii(struct buf *out, struct span text)
{
    char *to = buf_extend(out, text.len);
    for (size_t i = 0; i < text.len; i++) {
        char octet = text.data[i];
        to[i] = (char)(octet >= 'A' && octet <= 'Z' ? octet - 'A' + 'a' : octet);
    }
}

static void add_unicode(struct buf *out, struct span text)
{
    utf8proc_uint8_t *folded = NULL;
    utf8proc_ssize_t len =
        utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.len, &folded,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    if (len == UTF8PROC_ERROR_INVALIDUTF8)
        buf_add(out, text);
    else
        buf_add(out, span_make(mem_checked(folded), (size_t)len));
    free(folded);
}

/* How many octets at the start of text are, or are not, ASCII. */
static size_t run_length(struct span text, bool ascii)
{
    size_t len = 0;
    while (len < text.len && ((unsigned char)text.data[len] < 0x80) == ascii)
        len++;
    return len;
}

/* utf8proc is slow for ASCII, so it gets only the other runs, each with the letter before it, which
 * an accent may belong to. */
void fold_add(struct buf *out, struct span text)
{
    while (text.len) {
        size_t plain = run_length(text, true);
        size_t end = plain + run_length(span_skip(text, plain), false);
        if (plain && end > plain)
            plain--;
        add_ascii(out, span_head(text, plain));
        if (end > plain)
            add_unicode(out, span_skip(span_head(text, end), plain));
        text = span_skip(text, end);
    }
}

#include "base/fold.h"

#include "base/text.h"

#include <utf8proc.h>

static void add_ascii(struct buf *out, struct span text)
{
    char *to = buf_extend(out, text.len);
    for (size_t i = 0; i < text.len; i++) {
        char octet = text.data[i];
        to[i] = (char)(octet >= 'A' && octet <= 'Z' ? octet - 'A' + 'a' : octet);
    }
}

/* Folds what out has from start on, unless that is not UTF-8. */
static void map_from(struct buf *out, size_t start, int options)
{
    struct span text = span_skip(buf_span(out), start);
    utf8proc_uint8_t *folded = NULL;
    utf8proc_ssize_t len = utf8proc_map(
        (const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.len, &folded,
        (utf8proc_option_t)(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | options));
    if (len != UTF8PROC_ERROR_INVALIDUTF8) {
        buf_truncate(out, start);
        buf_add(out, span_make(mem_checked(folded), (size_t)len));
    }
    free(folded);
}

static void add_unicode(struct buf *out, struct span text)
{
    buf_add(out, text);
    map_from(out, out->len - text.len, 0);
}

/* What people type in place of a character, where Unicode's own folding does not say so. */
static int32_t stand_in(int32_t code)
{
    int32_t parts[4];
    switch (code) {
    case u'İ':
    case u'ı':
        return 'i';
    case u'´':
        return '\'';
    case u'“':
    case u'”':
    case u'„':
        return '"';
    case u'Ё':
    case u'ё':
        return u'е';
    default:
        /* Greek capitals are written without accents. */
        return code >= u'Ά' && code <= u'ώ' &&
                       utf8proc_decompose_char(code, parts, COUNT_OF(parts), UTF8PROC_DECOMPOSE,
                                               NULL) > 0
                   ? parts[0]
                   : code;
    }
}

static void add_unicode_loosely(struct buf *out, struct span text)
{
    enum { DOT_ABOVE = 0x307, ACUTE = 0x301 };
    /* The stand-ins are made in out itself, and then replaced.  That saves an allocation a word. */
    size_t start = out->len;
    for (int32_t code, last = 0; text_next(&text, &code); last = code) {
        utf8proc_uint8_t octets[4];
        code = stand_in(code);
        if (code >= 0 && !(code == DOT_ABOVE && (last == 'i' || last == 'I')) &&
            !(code == ACUTE && last >= u'Ά' && last <= u'ώ'))
            buf_add(out, span_make(octets, (size_t)utf8proc_encode_char(code, octets)));
    }
    map_from(out, start, UTF8PROC_COMPAT | UTF8PROC_IGNORE | UTF8PROC_LUMP);
}

/* utf8proc is slow for ASCII, so it gets only the other runs, each with the letter before it, which
 * an accent may belong to. */
static void add_runs(struct buf *out, struct span text,
                     void (*add_other)(struct buf *, struct span))
{
    while (text.len) {
        size_t plain = text_ascii_prefix(text), end = plain;
        while (end < text.len && (unsigned char)text.data[end] >= 0x80)
            end++;
        if (plain && end > plain)
            plain--;
        add_ascii(out, span_head(text, plain));
        if (end > plain)
            add_other(out, span_skip(span_head(text, end), plain));
        text = span_skip(text, end);
    }
}

void fold_add(struct buf *out, struct span text)
{
    add_runs(out, text, add_unicode);
}

void fold_add_loosely(struct buf *out, struct span text)
{
    add_runs(out, text, add_unicode_loosely);
}

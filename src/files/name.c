#include "files/name.h"

#include "base/text.h"

#include <utf8proc.h>

bool name_has_path(struct span given)
{
    return span_has(given, '/') || span_has(given, '\\');
}

static bool is_letter_or_digit(int32_t code)
{
    utf8proc_category_t category = code < 0 ? UTF8PROC_CATEGORY_CN : utf8proc_category(code);
    /* These are the letters, the marks that go on them, and the decimal digits. */
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

static bool ends_in(struct span name, const char *extension)
{
    const char *dot = name.len ? memrchr(name.data, '.', name.len) : NULL;
    if (!dot)
        return false;
    struct span end = span_skip(name, (size_t)(dot + 1 - name.data));
    return span_is_nocase(end, extension) ||
           (strcmp(extension, "jpg") == 0 && span_is_nocase(end, "jpeg"));
}

void name_add_safe(struct buf *out, struct span given, const char *extension, size_t number)
{
    struct buf name = {0};
    for (int32_t code; given.len;) {
        struct span before = given;
        text_next(&given, &code);
        if (code == '/' || code == '\\')
            buf_truncate(&name, 0);
        else if (is_letter_or_digit(code))
            buf_add(&name, span_head(before, before.len - given.len));
        else if (name.len)
            buf_add_char(&name, (char)(code == '.' || code == '-' ? code : '_'));
    }
    if (!name.len)
        buf_printf(&name, "file-%zu", number);
    buf_add(out, buf_span(&name));
    if (!ends_in(buf_span(&name), extension))
        buf_printf(out, ".%s", extension);
    buf_free(&name);
}

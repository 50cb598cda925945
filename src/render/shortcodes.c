#include "render/shortcodes.h"

#include "base/mem.h"

enum { LONGEST_NAME = 64 };

/* A name, a space and the emoji, sorted by name. */
static const char *const shortcodes[] = {
#include "render/shortcodes.inc"
};

static int compare_name(const void *name, const void *row)
{
    const char *text = *(const char *const *)row;
    return span_compare(*(const struct span *)name, span_make(text, strcspn(text, " ")));
}

const char *shortcodes_take(struct span *text)
{
    struct span rest = span_head(*text, LONGEST_NAME), name;
    if (!span_eat(&rest, ":") || !span_next_field(&rest, ':', &name) || !rest.data)
        return NULL;
    const char *const *row =
        bsearch(&name, shortcodes, COUNT_OF(shortcodes), sizeof *shortcodes, compare_name);
    if (!row)
        return NULL;
    *text = span_skip(*text, name.len + 2);
    return *row + name.len + 1;
}

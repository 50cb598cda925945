#include "base/commands.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *own, *system;
} names[] = {
    {"unseen-ctl", "unseen-admin"},
    {"unseen-pull", "unseen-admin pull"},
    {"unseen-push", "unseen-admin push"},
};

bool commands_are_for_system(void)
{
    const char *value = getenv("UNSEEN_ADMIN");
    return value && *value;
}

const char *commands_ctl(void)
{
    return commands_are_for_system() ? "unseen-admin" : "unseen-ctl";
}

const char *commands_pull(void)
{
    return commands_are_for_system() ? "unseen-admin pull" : "unseen-pull";
}

const char *commands_push(void)
{
    return commands_are_for_system() ? "unseen-admin push" : "unseen-push";
}

/* If a command starts here, steps over it and returns its other name. */
static const char *take_command(const char **words)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t len = strlen(names[i].own);
        if (strncmp(*words, names[i].own, len) != 0)
            continue;
        const char *after = *words + len;
        if (*after == '(' || (*after == '.' && isalpha((unsigned char)after[1])))
            return NULL;
        *words = after;
        return names[i].system;
    }
    return NULL;
}

struct commands_text commands_in(const char *words)
{
    struct commands_text result;
    bool renaming = commands_are_for_system();
    size_t len = 0;
    while (*words) {
        const char *name = renaming ? take_command(&words) : NULL;
        struct span next = name ? span_of(name) : span_make(words++, 1);
        /* A format must not be cut, and none of ours is nearly so long. */
        if (len + next.len >= sizeof result.text)
            abort();
        memcpy(result.text + len, next.data, next.len);
        len += next.len;
    }
    result.text[len] = '\0';
    return result;
}

/* Renaming leaves a format's conversions as they are, and the compiler has checked those. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

void commands_vsnprintf(char *text, size_t size, const char *format, va_list args)
{
    vsnprintf(text, size, commands_in(format).text, args);
}

void commands_printf(struct buf *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text;
    if (vasprintf(&text, commands_in(format).text, args) < 0)
        text = NULL;
    va_end(args);
    buf_add_text(out, mem_checked(text));
    free(text);
}

#include "base/mem.h"

#include <errno.h>
#include <jansson.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *mem_checked(void *allocated)
{
    if (!allocated) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        abort();
    }
    return allocated;
}

void *mem_alloc(size_t count, size_t size)
{
    return mem_checked(calloc(count ? count : 1, size));
}

void *mem_resize(void *items, size_t count, size_t size)
{
    return mem_checked(reallocarray(items, count ? count : 1, size));
}

void *mem_grow(void *items, size_t count, size_t size)
{
    /* The room is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return items;
    return mem_resize(items, count * 2, size);
}

char *mem_printf(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return mem_checked(length < 0 ? NULL : text);
}

void mem_give_back(void)
{
#ifdef __GLIBC__ /* musl gives pages back by itself */
    malloc_trim(0);
#endif
}

void mem_share_between_threads(void)
{
#ifdef __GLIBC__
    enum { KEPT_OCTETS = 32 << 20 };
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, KEPT_OCTETS);
#endif
}

static void *allocate_for_json(size_t size)
{
    return mem_checked(malloc(size));
}

static void wipe_and_free(void *allocated)
{
    if (allocated)
        explicit_bzero(allocated, malloc_usable_size(allocated));
    free(allocated);
}

void mem_start(void)
{
    json_set_alloc_funcs(allocate_for_json, wipe_and_free);
}

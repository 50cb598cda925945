/* Counted octets that belong to someone else.  They may hold NUL and need not end in one.  A span
 * whose data is NULL is absent, which some callers tell apart from empty. */
#ifndef UNSEEN_BASE_SPAN_H
#define UNSEEN_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t len;
};

/* The span of a string literal, and the two arguments of "%.*s". */
#define SPAN(literal) ((struct span){"" literal, sizeof(literal) - 1})
#define SPAN_ARG(span) (int)(span).len, (span).data ? (span).data : ""

static inline struct span span_make(const void *data, size_t len)
{
    return (struct span){data, len};
}

/* The span of a C string; absent for NULL. */
static inline struct span span_of(const char *text)
{
    return span_make(text, text ? strlen(text) : 0);
}

/* A copy as a C string.  Free it. */
char *span_dup(struct span span) __attribute__((returns_nonnull));

/* Copies as much as fits into an array, as a C string. */
#define SPAN_COPY(array, span) span_copy(array, sizeof(array), span)
void span_copy(char *text, size_t size, struct span span);

/* The first len octets, and all after them.  A len past the end counts as the end. */
static inline struct span span_head(struct span span, size_t len)
{
    return span_make(span.data, len < span.len ? len : span.len);
}

static inline struct span span_skip(struct span span, size_t len)
{
    if (len > span.len)
        len = span.len;
    return len ? span_make(span.data + len, span.len - len) : span;
}

/* Without ASCII white space at either end. */
struct span span_trim(struct span span);

/* Comparisons by octets; the nocase forms fold ASCII letters only. */
int span_compare(struct span a, struct span b);
int span_compare_nocase(struct span a, struct span b);

static inline bool span_equal(struct span a, struct span b)
{
    return a.len == b.len && (!a.len || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equal(span, span_of(text));
}

static inline bool span_is_nocase(struct span span, const char *text)
{
    struct span other = span_of(text);
    return span.len == other.len && span_compare_nocase(span, other) == 0;
}

static inline bool span_starts(struct span span, const char *prefix)
{
    return span_is(span_head(span, strlen(prefix)), prefix);
}

bool span_ends(struct span span, const char *suffix);
bool span_has(struct span span, char octet);

/* Whether every octet is one of those in allowed.  True when empty. */
bool span_only(struct span span, const char *allowed);

/* Removes prefix from *span if it is there. */
static inline bool span_eat(struct span *span, const char *prefix)
{
    if (!span_starts(*span, prefix))
        return false;
    *span = span_skip(*span, strlen(prefix));
    return true;
}

/* Takes from *rest the next field up to separator.  "a," has the fields "a" and "".  False once
 * *rest is absent, which it becomes with the last field. */
bool span_next_field(struct span *rest, char separator, struct span *field);

/* Takes the next run of octets that are not ASCII white space.  False if there is none. */
bool span_next_word(struct span *rest, struct span *word);

/* Takes the next line, without its LF or CRLF.  The last need not have one.  False when empty. */
bool span_next_line(struct span *rest, struct span *line);

/* Reads a number of at most max from decimal digits and nothing else. */
bool span_to_number(struct span span, uint64_t max, uint64_t *number);

#endif

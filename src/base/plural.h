/* Counts in messages: "1 article", "2 articles". */
#ifndef UNSEEN_BASE_PLURAL_H
#define UNSEEN_BASE_PLURAL_H

#include <inttypes.h>
#include <stdio.h>

struct plural_text {
    char text[96];
};

/* The count and the words that agree with it: plural_of(n, "reply waits", "replies wait"). */
static inline struct plural_text plural_of(uint64_t count, const char *one, const char *many)
{
    struct plural_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 " %s", count, count == 1 ? one : many);
    return result;
}

/* The same for a noun that takes "s". */
static inline struct plural_text plural(uint64_t count, const char *noun)
{
    struct plural_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 " %s%s", count, noun,
             count == 1 ? "" : "s");
    return result;
}

#endif

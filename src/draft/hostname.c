#include "draft/hostname.h"

#include "base/mem.h"

#include <sys/utsname.h>

static struct span first_label(struct span domain)
{
    struct span label = {0};
    span_next_field(&domain, '.', &label);
    return label;
}

static bool is_this_machine(struct span domain)
{
    static const char *const private_endings[] = {".local", ".localdomain", ".localhost", ".lan",
                                                  ".home",  ".home.arpa",   ".internal"};
    for (size_t i = 0; i < COUNT_OF(private_endings); i++) {
        size_t len = strlen(private_endings[i]);
        if (domain.len > len &&
            span_is_nocase(span_skip(domain, domain.len - len), private_endings[i]))
            return true;
    }
    struct utsname machine;
    return !span_has(domain, '.') ||
           (uname(&machine) == 0 &&
            span_compare_nocase(first_label(domain), first_label(span_of(machine.nodename))) == 0);
}

struct span hostname_strip(struct span recipient)
{
    size_t after = recipient.len;
    while (after && recipient.data[after - 1] != '@')
        after--;
    /* "@sonia@lorensen" is a certified name, and must not become that of "@sonia". */
    if (after > 1 && recipient.data[0] != '@' && is_this_machine(span_skip(recipient, after)))
        recipient.len = after - 1;
    bool quoted = recipient.len > 2 && span_starts(recipient, "\"") && span_ends(recipient, "\"");
    return quoted ? span_make(recipient.data + 1, recipient.len - 2) : recipient;
}

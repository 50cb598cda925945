/* For this folder only: what a guard is, and how it reports a find. */
#ifndef UNSEEN_GUARD_SEARCH_H
#define UNSEEN_GUARD_SEARCH_H

#include "guard/guard.h"
#include "guard/own_names.h"

struct guard_search;

struct guard {
    const char *name;
    bool needs_post; /* it has nothing to find in a draft that a command has written */

    /* Calls guard_stop for each thing that it finds.  It fails only for a fault of ours. */
    bool (*search)(struct guard_search *search, const struct guarded *guarded,
                   const struct own_names *names, struct error *error);
};

/* Whether the user has allowed this find.  thing is the octets by which it is recognised. */
bool guard_is_allowed(const struct guard_search *search, struct span thing);

/* Whether the draft or the post that this one replaces had that text. */
bool guard_was_in_earlier(const struct guarded *guarded, struct span text);

/* Stops the draft, unless that thing is allowed.  The words name it: "the signature ...". */
void guard_stop(struct guard_search *search, struct span thing, const char *format, ...)
    PRINTF_LIKE(3);

extern const struct guard guard_signature, guard_identity, guard_metadata, guard_portal;

/* Whether a file is a vCard or an OpenPGP key, which guard_identity has stopped already. */
bool guard_is_card_or_key(const struct decoded_file *file);

#endif

/* The words by which the user is known outside Unseenet. */
#ifndef UNSEEN_GUARD_OWN_NAMES_H
#define UNSEEN_GUARD_OWN_NAMES_H

#include "guard/guard.h"

struct own_name {
    const char *label; /* "your name" */
    char *text;
    struct buf folded;
};

struct own_names {
    struct own_name *items;
    size_t count;
};

/* Adds the addresses that the user's readers have posted with, login@host for each of the user's
 * accounts, and the full names of those and of this post's From.  A name of one word is left out,
 * and so is whatever the leaf's own public name holds. */
void own_names_find(struct own_names *names, const struct guarded *guarded);
void own_names_free(struct own_names *names);

/* Whether text, which base/fold.h has folded, has the name as whole words.  A reader may have
 * wrapped it, in a quotation too. */
bool own_names_is_in(const struct own_name *name, struct span text);

#endif

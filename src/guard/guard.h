/* The guards stop a draft that would give the user away.  A refusal names the very thing that was
 * found, and a code by which the user can allow it (outbox/consents.h).  A guard is a file in this
 * folder that defines a struct guard (guard/search.h), and a row in guard.c. */
#ifndef UNSEEN_GUARD_GUARD_H
#define UNSEEN_GUARD_GUARD_H

#include "article/article.h"
#include "config/config.h"
#include "identity/reading_key.h"
#include "mime/decode.h"
#include "outbox/aliases.h"

/* What the guards search: a draft that the user is to sign, other than a control article. */
struct guarded {
    const struct config *config;
    struct article draft;
    bool is_private;
    const struct reading_key *key; /* or NULL */
    struct span portals;           /* of its group, as guard/portal.h writes them */

    /* The rest is zero for a draft that a command has written. */
    const struct decoded *post;
    const bool *goes_unchanged; /* for each of its files: whether it is new, and not made anew */
    const struct aliases *aliases;
    struct span public_name; /* that the user's posts are from */
    struct span earlier;     /* the draft or the post that it replaces.  What that had may stay */
    struct span parent;      /* the text that it answers */
};

/* Fails with EX_DATAERR if a guard stops it.  It may start another program, so call it outside a
 * spool session. */
MUST_CHECK bool guard_check(const struct guarded *guarded, struct error *error);

/* Whether the post's X-Allow names that guard. */
bool guard_is_waived(const struct decoded *post, const char *name);

#endif

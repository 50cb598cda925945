/* The name that an author is shown by (UN-RFC 0019 section 8.1).  The first of these is used:
 *
 *     ~Mum~dvi6      the user's own name for the key
 *     @bodil~dvi6    a certified name
 *     Bo~dvi6        the name that the article claims
 *
 * A claimed name loses every "~" and "@", so it can pass for neither of the others. */
#ifndef UNSEEN_RENDER_AUTHOR_H
#define UNSEEN_RENDER_AUTHOR_H

#include "base/map.h"
#include "render/view.h"

/* The names that have been looked up in one request.  Zeroed, it is empty. */
struct author_cache {
    bool checked, any_names;
    struct map names; /* by fingerprint; "" for a key that has only what it claims */
};

void author_cache_free(struct author_cache *cache);

/* Adds the name of the view's author.  It is clean, and has no quotation mark or backslash. */
void author_add_name(struct buf *out, struct author_cache *cache, const struct view *view,
                     struct span claimed);

#endif

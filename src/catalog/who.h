/* WHO as users type it, in any letter case:
 *
 *     a whole key, a fingerprint, or an unseenet: address
 *     FINGERPRINT@unseenet.invalid, with or without a name and angle brackets
 *     Mum                             a contact's name; a bare word is nothing else
 *     @bodil, bo@bodil                a certified name
 *     ~Mum~dvi6, @bodil~dvi6, Bo~dvi6 an author as the leaf shows one (render/author.h) */
#ifndef UNSEEN_CATALOG_WHO_H
#define UNSEEN_CATALOG_WHO_H

#include "choices/choices.h"
#include "config/config.h"
#include "identity/reading_key.h"
#include "spool/spool.h"

struct who {
    struct fingerprint fingerprint;
    bool has_key; /* false if the leaf knows only the fingerprint */
    struct key key;
};

/* Fails with EX_DATAERR if typed means nobody, or several, which it then lists.  It opens a
 * session.
 *
 * reading_key may be NULL.  A form such as Bo~dvi6 then fails with EX_NOPERM if there is private
 * mail: the Bo who is meant may have written only there, and a stranger can take the same name and
 * ending in public. */
MUST_CHECK bool who_resolve(const struct config *config, const struct reading_key *reading_key,
                            struct span typed, struct who *who, struct error *error);

/* The same within a session. */
MUST_CHECK bool who_resolve_in(struct spool *spool, const struct config *config,
                               const struct reading_key *reading_key, struct span typed,
                               struct who *who, struct error *error);

/* Adds to matches the fingerprint of each contact of that name, in any letter case, with commas
 * between.  Says how many there are. */
size_t who_find_contacts(const struct choices *choices, struct span name, struct buf *matches);

#endif

/* WHO as users type it: a fingerprint, a whole key, FINGERPRINT@unseenet.invalid with or without a
 * name and angle brackets, a contact's name, or a certified name with or without its "@". */
#ifndef UNSEEN_PEOPLE_WHO_H
#define UNSEEN_PEOPLE_WHO_H

#include "choices/choices.h"
#include "config/config.h"
#include "spool/spool.h"

struct who {
    struct fingerprint fingerprint;
    bool has_key; /* false if the leaf knows only the fingerprint */
    struct key key;
};

/* Fails with EX_DATAERR if typed means nobody, or several contacts.  It opens a session. */
MUST_CHECK bool who_resolve(const struct config *config, struct span typed, struct who *who,
                            struct error *error);

/* The same within a session. */
MUST_CHECK bool who_resolve_in(struct spool *spool, const struct config *config, struct span typed,
                               struct who *who, struct error *error);

/* Adds to matches the fingerprint of each contact of that name, in any letter case, with commas
 * between.  Says how many there are. */
size_t who_find_contacts(const struct choices *choices, struct span name, struct buf *matches);

#endif

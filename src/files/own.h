/* The files that the user sends.  They lie in STORE_OWN from the moment that a draft names them,
 * and stay for as long as a draft or a held article does. */
#ifndef UNSEEN_FILES_OWN_H
#define UNSEEN_FILES_OWN_H

#include "files/store.h"

/* A lock that keeps own_sweep from removing a file before the draft that names it is stored.
 * Zeroed, it holds nothing. */
struct own_hold {
    bool held;
    int fd;
};

/* Stores a blob.  Call own_release once the draft is saved, or is given
 * up. */
MUST_CHECK bool own_put(struct own_hold *hold, const char *state_dir, struct span octets,
                        struct error *error);
void own_release(struct own_hold *hold);

/* Removes those of the listed files in STORE_OWN that nothing names.  Call it outside a spool
 * session. */
MUST_CHECK bool own_sweep(const char *state_dir, const struct store_list *list,
                          struct error *error);

#endif

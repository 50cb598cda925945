/* Keeps a Maildir for each group the same as what a newsreader is shown there. */
#ifndef UNSEEN_CATALOG_MIRROR_H
#define UNSEEN_CATALOG_MIRROR_H

#include "catalog/catalog.h"

struct mirror {
    /* Set these.  Without a reading key, the Maildirs of private things are left as they are. */
    struct catalog *catalog; /* its style must have with_files, and no dotted names */
    struct span wildmat;

    uint64_t added, removed;

    bool failed; /* private, as is the next */
    struct error failure;
};

/* Makes folder if it is missing.  A second run there at once fails with EX_TEMPFAIL. */
MUST_CHECK bool mirror_run(struct mirror *mirror, const char *folder, struct error *error);

#endif

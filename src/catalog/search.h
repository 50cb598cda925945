/* Finds articles by reading them all, as a newsreader would show them, on all cores.  There is no
 * index to keep up or to leak private words. */
#ifndef UNSEEN_CATALOG_SEARCH_H
#define UNSEEN_CATALOG_SEARCH_H

#include "catalog/catalog.h"

struct search_query {
    const struct catalog *catalog; /* with a reading key, private articles are searched too */
    struct span wildmat;           /* empty for all groups */
    const char *author;            /* a fingerprint, or NULL */
    int64_t since;
    struct span words; /* each must stand in the name, subject, keywords or text, in any case */
};

/* The spans are clean lines, and last for the call. */
struct search_hit {
    struct msgid id;
    int64_t date;
    struct span group, author, name, subject;
};

/* Visits the hits, newest first and with no session open, until visit returns false. */
MUST_CHECK bool search_run(const struct search_query *query,
                           bool (*visit)(void *context, const struct search_hit *hit),
                           void *context, struct error *error);

#endif

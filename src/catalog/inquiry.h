/* One request's reading of the spool, in as many short sessions as it takes.  For the files of this
 * folder. */
#ifndef UNSEEN_CATALOG_INQUIRY_H
#define UNSEEN_CATALOG_INQUIRY_H

#include "catalog/catalog.h"
#include "render/local.h"

struct inquiry {
    const struct catalog *catalog;
    struct viewer viewer;
    struct spool *spool;
    struct local_reader local;
    int64_t deadline; /* of this session, in ticks */
};

struct inquiry_work {
    /* Does some of the work in one session, and says whether there is more. */
    bool (*step)(struct inquiry *inquiry, void *context);
    /* Unless NULL, runs after each session that went well.  False ends the inquiry as failed. */
    bool (*after)(void *context, bool more, struct error *error);
    void *context;
};

MUST_CHECK bool inquiry_run(struct catalog *catalog, struct inquiry_work work, struct error *error);

/* Whether the session has lasted long enough. */
bool inquiry_should_pause(const struct inquiry *inquiry);

#endif

/* One command's reading of the spool, in as many short sessions as it takes.  For the files that
 * carry out catalog.h. */
#ifndef UNSEEN_SERVE_INQUIRY_H
#define UNSEEN_SERVE_INQUIRY_H

#include "render/local.h"
#include "serve/client.h"

struct inquiry {
    struct client *client;
    struct viewer viewer;
    struct spool *spool;
    struct local_reader local;
    int64_t deadline; /* of this session, in ticks */
};

/* Does some of the work in one session, and says whether there is more. */
typedef bool inquiry_step(struct inquiry *inquiry, void *context);

/* Calls step until it is done, and sends what has gathered between the sessions.  If this returns
 * false, the reader has had its answer or has gone. */
MUST_CHECK bool inquiry_run(struct client *client, inquiry_step *step, void *context);

/* Whether the session has lasted long enough, or there is enough to send. */
bool inquiry_should_pause(const struct inquiry *inquiry);

#endif

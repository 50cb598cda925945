/* Fetches a list of blobs: from the first peer, then what is left from the next, and so on.  It has
 * connections of its own, so whatever happens here costs no cursor. */
#ifndef UNSEEN_PULL_DOWNLOAD_H
#define UNSEEN_PULL_DOWNLOAD_H

#include "article/group_id.h"
#include "files/budget.h"
#include "peer/blobs.h"
#include "spool/file_uses.h"

struct wanted_blob {
    struct file_use use;
    const char *group; /* only peers that are asked for it are asked for the blob; NULL for all */
    bool subscribed;   /* to that group, so that peers are asked for it by name */
    bool asked;
    enum blob_answer answer; /* if asked: the most telling so far */
};

struct download {
    const struct log *log;
    struct budget *budget;
    enum store_part part;
    const struct config_peer **peers;
    size_t peer_count;
    struct wanted_blob *wanted;
    size_t count;

    bool unreached; /* a peer that might have had more could not be asked */
};

/* Whether there is no point in asking again. */
bool download_is_settled(const struct wanted_blob *wanted);

/* Sets each answer, and logs what the peers did wrong.  It fails only if a blob cannot be stored.
 */
MUST_CHECK bool download_run(struct download *download, struct error *error);

#endif

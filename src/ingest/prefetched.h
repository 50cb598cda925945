/* Manifests that were asked for by their group, on a guess that some article needs them.  Each is
 * kept in memory until an article does, and only then judged, so a wrong guess stores nothing. */
#ifndef UNSEEN_INGEST_PREFETCHED_H
#define UNSEEN_INGEST_PREFETCHED_H

#include "base/map.h"
#include "rules/candidate.h"

/* Zeroed, it is empty. */
struct prefetched {
    struct map by_group;
    size_t weight;
};

/* Takes the manifest over, unless there is no room or one of its group is kept already. */
MUST_CHECK bool prefetched_keep(struct prefetched *prefetched, struct candidate *manifest);

/* Gives up the group's manifest, for the caller to free; or NULL. */
struct candidate *prefetched_take(struct prefetched *prefetched, struct span group);

void prefetched_free(struct prefetched *prefetched);

#endif

/* How lively a group is.  What the viewer is not shown does not count, so a banned spammer adds
 * nothing. */
#ifndef UNSEEN_CATALOG_ACTIVITY_H
#define UNSEEN_CATALOG_ACTIVITY_H

#include "render/view.h"

enum { ACTIVITY_DAYS = 30 };

struct activity {
    uint32_t posts, authors; /* of the last ACTIVITY_DAYS, by their Date */
    bool has_posts;          /* of any age */
    int64_t last_post;
};

/* It reads the group's whole overview. */
struct activity activity_of(const struct viewer *viewer, struct spool *spool, struct group *group,
                            int64_t now);

/* For qsort: the most authors first, then the most posts, then the latest. */
int activity_compare(const struct activity *a, const struct activity *b);

#endif

/* How many of a group's posts are hidden from a viewer, and by whom.  A post counts under each of
 * its causes. */
#ifndef UNSEEN_RENDER_HIDDEN_COUNT_H
#define UNSEEN_RENDER_HIDDEN_COUNT_H

#include "render/filters.h"

struct hidden_by {
    struct filter filter; /* a copy, whose pointers are not to be followed */
    uint32_t hidden;
    uint32_t covered; /* and not hidden */
};

struct hidden_count {
    struct hidden_by *items; /* one for each filter of the group; free them */
    size_t count;
    bool any_active;
    uint32_t ignored;
    uint32_t tagged; /* hidden for a warning that the author or the group gives */
};

/* Lists the group's filters, with nothing counted.  group may be NULL. */
struct hidden_count hidden_count_start(const struct viewer *viewer, struct spool *spool,
                                       struct group *group);

/* Counts, by reading the group's whole overview. */
void hidden_count_run(struct hidden_count *count, const struct viewer *viewer, struct spool *spool,
                      struct group *group);

#endif

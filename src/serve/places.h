/* How many connections are served at once.  Those that have yet to log in are counted apart from
 * readers, and a new one pushes an old one out.  So clients that stall can neither keep the user
 * out nor fill the memory.  Any thread may call these. */
#ifndef UNSEEN_SERVE_PLACES_H
#define UNSEEN_SERVE_PLACES_H

#include <stdbool.h>
#include <stdint.h>

struct places;

/* What one connection holds. */
struct place {
    /* NULL where each connection has a process of its own.  Only readers are then counted, by a
     * lock in state_dir; or nobody, if that is NULL too. */
    struct places *all;
    const char *state_dir;

    int fd;
    uint16_t source; /* from visitor_source */
    bool is_reader;
};

/* It lasts as long as the process. */
struct places *places_new(void);

/* Counts a new connection, whose all, fd and source are set, as one that has yet to log in.  If
 * there are too many, it shuts down the oldest from the source that has the most, and waits for
 * that one to leave. */
void places_enter(struct place *place);

/* Counts it as a reader from now on.  False if there are too many. */
bool places_admit(struct place *place);

/* Call it before closing fd. */
void places_leave(struct place *place);

#endif

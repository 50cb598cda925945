/* Builds a new spool from what can be read of an old one.  Private to this folder. */
#ifndef UNSEEN_SPOOL_REBUILD_H
#define UNSEEN_SPOOL_REBUILD_H

#include "spool/recovery.h"
#include "spool/salvage.h"

struct rebuild {
    /* Set these. */
    struct recovery *recovery; /* gets the counts */
    const char *state_dir;     /* of the new spool */
    struct salvage *main, *spare;

    bool found_damage;

    /* For rebuild.c and rebuild_articles.c */
    struct spool *spool; /* the session on the new spool; NULL after a failure */
    struct error error;
    bool has_counters;
    uint64_t counters[COUNTER_COUNT]; /* the old spool's */
    bool spare_is_complete;
};

MUST_CHECK bool rebuild_run(struct rebuild *rebuild, struct error *error);

/* The rest is shared by those two files. */

/* Starts another transaction if this one has grown large, which ends every struct group.  False
 * after any failure. */
MUST_CHECK bool rebuild_go_on(struct rebuild *rebuild);

/* Whether every row of the table could be read, from one copy or the other. */
bool rebuild_has_all(const struct rebuild *rebuild, enum table table);

/* Fills history, bodies, overview and members.  The other tables must have been copied. */
void rebuild_articles(struct rebuild *rebuild);

#endif

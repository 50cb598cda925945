/* The file "upkeep" in the state folder: what the leaf must remember in order to keep the user's
 * key-bound groups and names alive on the network.  people/key_groups.h and people/claims.h read
 * and change its parts. */
#ifndef UNSEEN_PEOPLE_UPKEEP_H
#define UNSEEN_PEOPLE_UPKEEP_H

#include "base/error.h"
#include "crypto/key.h"

#include <jansson.h>

struct upkeep {
    struct key user;
    json_t *file;
    json_t *groups, *claims; /* objects within file */
};

/* No file reads as empty, and so does one that was written for another key.  Call upkeep_free
 * either way. */
MUST_CHECK bool upkeep_load(struct upkeep *upkeep, const char *state_dir, const struct key *user,
                            struct error *error);
void upkeep_free(struct upkeep *upkeep);

/* Loads it under a lock and calls change.  If that returns true and has changed anything, the file
 * is replaced durably.  Call it outside a spool session; change may open one. */
typedef bool upkeep_changer(void *context, struct upkeep *upkeep, struct error *error);
MUST_CHECK bool upkeep_change(const char *state_dir, const struct key *user, upkeep_changer *change,
                              void *context, struct error *error);

/* A time that is a member of any object in the file; 0 if it is missing or is no time. */
int64_t upkeep_time(const json_t *object, const char *name);

#endif

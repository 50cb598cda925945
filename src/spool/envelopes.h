/* The secrets of the closed groups that the user has been let into, each still sealed to the user's
 * key.  They never expire. */
#ifndef UNSEEN_SPOOL_ENVELOPES_H
#define UNSEEN_SPOOL_ENVELOPES_H

#include "article/group_id.h"
#include "spool/spool.h"

/* Adds an envelope to those of an epoch, unless it is among them.  All have the same length. */
void envelopes_add(struct spool *spool, struct span group, uint64_t epoch, struct span envelope);

/* Adds to out the epoch's envelopes, end to end in the order in which they came. */
void envelopes_load(struct spool *spool, struct span group, uint64_t epoch, struct buf *out);

/* Whether the group has any, of any epoch. */
bool envelopes_any(struct spool *spool, struct span group);

struct envelopes_place {
    struct group_id group;
    uint64_t epoch;
};

/* Steps to the next epoch that has any, by group and then by number.  Start from zeros. */
MUST_CHECK bool envelopes_next(struct spool *spool, struct envelopes_place *place);

/* Whether the user was last told of being let into the group, and not of being removed. */
bool envelopes_told_member(struct spool *spool, struct span group);
void envelopes_set_told_member(struct spool *spool, struct span group, bool member);

/* The sequence number up to which held articles have been searched for envelopes. */
uint64_t envelopes_searched(struct spool *spool);
void envelopes_set_searched(struct spool *spool, uint64_t sequence);

#endif

/* What verifying has found out so far, so that chains with segments in common cost each segment
 * once.  Any thread may call. */
#ifndef UNSEEN_RIPEN_PROVEN_H
#define UNSEEN_RIPEN_PROVEN_H

#include "base/map.h"
#include "ripen/chain.h"
#include "ripen/form.h"

#include <pthread.h>

struct proven {
    pthread_mutex_t lock;
    struct map segments;      /* the hashes of those that are true */
    struct map discriminants; /* by key, in hexadecimal */
};

void proven_init(struct proven *proven);
void proven_free(struct proven *proven);

/* As form_group_init, but each key's discriminant is found only once. */
void proven_init_group(struct proven *proven, struct form_group *group, const struct key *key);

/* The segment is key's, and begins at the form start. */
bool proven_has(struct proven *proven, const struct key *key, const uint8_t start[FORM_SIZE],
                const struct chain_segment *segment);
void proven_add(struct proven *proven, const struct key *key, const uint8_t start[FORM_SIZE],
                const struct chain_segment *segment);

#endif

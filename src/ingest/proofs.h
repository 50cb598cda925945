/* Verifies each ripening chain once in a run, however many peers and threads bring it. */
#ifndef UNSEEN_INGEST_PROOFS_H
#define UNSEEN_INGEST_PROOFS_H

#include "base/map.h"
#include "ripen/proven.h"
#include "rules/candidate.h"

#include <pthread.h>

struct proofs {
    pthread_mutex_t lock;
    pthread_cond_t settled;
    struct map results;
    struct proven proven;
};

void proofs_init(struct proofs *proofs);
void proofs_free(struct proofs *proofs);

/* As verify_chain.  If another thread is at the same chain, waits for its result. */
enum proof proofs_check(struct proofs *proofs, const struct key *key, const struct chain *chain,
                        size_t trusted);

#endif

/* How far review/review.h has read the articles, and for whom. */
#ifndef UNSEEN_SPOOL_REVIEW_MARK_H
#define UNSEEN_SPOOL_REVIEW_MARK_H

#include "crypto/hash.h"
#include "spool/spool.h"

struct review_mark {
    uint64_t sequence;  /* of the last article read */
    struct hash reader; /* of the key, names and registrar that it was read for */
};

/* Zeros in a spool that has not been reviewed. */
struct review_mark review_mark_get(struct spool *spool);
void review_mark_set(struct spool *spool, const struct review_mark *mark);

#endif

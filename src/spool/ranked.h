/* Relations of which one subject may have very many.  They are kept in the order of a rank, so the
 * first, or the first whose rank starts in some way, is found in one step however many there are.
 * Like other relations they go when their owner does. */
#ifndef UNSEEN_SPOOL_RANKED_H
#define UNSEEN_SPOOL_RANKED_H

#include "article/msgid.h"
#include "spool/spool.h"

/* Stored numbers, in one series with enum relation_kind: add at the end. */
enum ranked_kind {
    /* See spool/lineage.c */
    RANKED_LINEAGE = 128,
    RANKED_VERSION,
    /* See spool/decisions.c */
    RANKED_HEAD,
    RANKED_NAMED,
    RANKED_STANDING,
    /* See spool/indexes.h */
    RANKED_CANCEL,
    RANKED_SHARE,
    RANKED_EPOCH,
    RANKED_EPOCH_END,
    /* See spool/machinery.c */
    RANKED_MACHINERY,
    /* See spool/list_channel.h */
    RANKED_LIST_CHANNEL,
};

/* A few fields, packed as by base/pack.h.  Zeroed, it is empty. */
struct packed {
    size_t len;
    uint8_t octets[64];
};

void packed_add_number(struct packed *packed, uint64_t number, size_t width);
void packed_add_time(struct packed *packed, int64_t time);
void packed_add_octets(struct packed *packed, const void *octets, size_t len);
struct span packed_span(const struct packed *packed);

struct ranked {
    enum ranked_kind kind;
    struct msgid subject;
    struct packed rank;
    struct msgid owner;
    struct packed value;
};

void ranked_put(struct spool *spool, const struct ranked *row);
void ranked_delete(struct spool *spool, const struct ranked *row);

/* Completes *row as the first with its kind and subject whose rank starts as row->rank is now. */
MUST_CHECK bool ranked_first(struct spool *spool, struct ranked *row);

/* Moves *row on to the next whose rank has the same first `shared` octets.  It may have been
 * deleted meanwhile. */
MUST_CHECK bool ranked_next(struct spool *spool, struct ranked *row, size_t shared);

/* Completes *row as the first with its kind and subject whose rank is not below row->rank. */
MUST_CHECK bool ranked_seek(struct spool *spool, struct ranked *row);

/* Visits the rows of one kind that have this owner.  visit may change or delete its row. */
typedef void ranked_visitor(void *context, struct spool *spool, struct ranked *row);
void ranked_walk_owned(struct spool *spool, enum ranked_kind kind, const struct msgid *owner,
                       ranked_visitor *visit, void *context);

#endif

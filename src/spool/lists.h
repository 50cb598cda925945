/* Numbered lists of held articles, for the local groups that show articles of other groups.  An
 * article leaves its lists when it leaves the spool, and so does the version that an edit replaces.
 */
#ifndef UNSEEN_SPOOL_LISTS_H
#define UNSEEN_SPOOL_LISTS_H

#include "article/msgid.h"
#include "spool/spool.h"

/* Stored numbers: add at the end. */
enum list { LIST_REPLIES, LIST_COUNT };

struct list_item {
    uint32_t number; /* never given twice */
    struct msgid id;
    int64_t arrived; /* by our clock */
};

struct list_size {
    uint32_t count;
    uint32_t high;   /* the last number given; 0 if the list has never had an item */
    int64_t created; /* when its first item came */
};

/* Gives a held article the list's next number.  False if it has one there already. */
bool lists_add(struct spool *spool, enum list list, const struct msgid *id, int64_t now);

struct list_size lists_size(struct spool *spool, enum list list);

/* The first item from that number upwards, or downwards.  False if there is none. */
MUST_CHECK bool lists_seek(struct spool *spool, enum list list, uint32_t from, bool backwards,
                           struct list_item *item);

/* An article's number in a list, or 0. */
uint32_t lists_number(struct spool *spool, enum list list, const struct msgid *id);

/* For spool/articles.c */
void lists_remove(struct spool *spool, const struct msgid *id);

#endif

/* Numbered lists of held articles, for the local groups that show articles of other groups.  An
 * article leaves its lists when it leaves the spool, and so does the version that an edit replaces.
 */
#ifndef UNSEEN_SPOOL_LISTS_H
#define UNSEEN_SPOOL_LISTS_H

#include "article/group_id.h"
#include "article/msgid.h"
#include "base/buf.h"
#include "spool/spool.h"

/* Stored numbers: add at the end. */
enum list {
    LIST_REPLIES,
    LIST_TIMELINE,
    LIST_OPEN_SHARES, /* the timeline's plain shares whose targets have not come */
    LIST_COUNT
};

struct list_item {
    uint32_t number; /* never given twice */
    struct msgid id;
    int64_t arrived; /* by our clock */
};

struct list_size {
    uint32_t count;
    uint32_t high;   /* the last number given; 0 if the list has never had an item */
    int64_t created; /* when its first item came */
    bool is_stale;   /* as set by lists_set_stale */
};

/* Gives a held article the list's next number.  False if it has one there already. */
bool lists_add(struct spool *spool, enum list list, const struct msgid *id, int64_t now);

/* The same, and stores detail with the item.  One that is there already only gets the detail. */
bool lists_put(struct spool *spool, enum list list, const struct msgid *id, int64_t now,
               struct span detail);

/* Takes an article out of one list, if it is there. */
void lists_drop(struct spool *spool, enum list list, const struct msgid *id);

/* Records whether the list has items that are still to be dropped. */
void lists_set_stale(struct spool *spool, enum list list, bool is_stale);

struct list_size lists_size(struct spool *spool, enum list list);

/* The first item from that number upwards, or downwards.  False if there is none. */
MUST_CHECK bool lists_seek(struct spool *spool, enum list list, uint32_t from, bool backwards,
                           struct list_item *item);

/* The same, and replaces detail with what lists_put stored. */
MUST_CHECK bool lists_seek_detail(struct spool *spool, enum list list, uint32_t from,
                                  bool backwards, struct list_item *item, struct buf *detail);

/* An article's number in a list, or 0. */
uint32_t lists_number(struct spool *spool, enum list list, const struct msgid *id);

/* A group that a list draws on.  It need not be held. */
struct list_source {
    struct group_id group;
    uint32_t read_to; /* the last of its numbers that has been considered */
    bool whole;       /* the list takes all its posts, and not only some */
    int64_t asked_at; /* when a peer was last asked for it by name, or 0 */
};

void lists_put_source(struct spool *spool, enum list list, const struct list_source *source);
MUST_CHECK bool lists_find_source(struct spool *spool, enum list list, struct span group,
                                  struct list_source *source);

/* Moves *source on to the next by Group ID; start from a zeroed one.  False at the end. */
MUST_CHECK bool lists_next_source(struct spool *spool, enum list list, struct list_source *source);

/* For spool/articles.c */
void lists_remove(struct spool *spool, const struct msgid *id);

#endif

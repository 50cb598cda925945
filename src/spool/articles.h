/* The articles held, and the history of those that were. */
#ifndef UNSEEN_SPOOL_ARTICLES_H
#define UNSEEN_SPOOL_ARTICLES_H

#include "spool/groups.h"

/* Stored numbers: add at the end. */
enum fate {
    FATE_HELD,
    FATE_CANCELLED,
    FATE_REPLACED,
    FATE_EXPIRED,
    FATE_REMOVED,
    /* It was lost to damage, or its group is no longer kept.  It may come again, and then gets its
     * old number.  articles_find knows of it only while the group is left out (spool/left_out.h).
     */
    FATE_ABSENT,
};

/* A row of history. */
struct entry {
    struct msgid id;
    enum fate fate;
    enum article_kind kind;
    struct key author;
    int64_t date;
    uint32_t group;    /* its index */
    uint32_t number;   /* within the group; 0 if newsreaders are not shown it */
    uint64_t sequence; /* the order of arrival, over all groups */
};

struct held {
    struct entry entry;
    struct buf raw;
    struct article article; /* points into raw */
};

/* True if the article is held or is remembered as gone. */
bool articles_find(struct spool *spool, const struct msgid *id, struct entry *entry);

/* True if it is held.  Call articles_release either way. */
bool articles_load(struct spool *spool, const struct msgid *id, struct held *held);
void articles_release(struct held *held);

/* The held article that arrived first after *sequence, which it advances.  Start from 0. */
bool articles_load_next(struct spool *spool, uint64_t *sequence, struct held *held);

/* Stores an article that has no entry.  If shown, it gets its group's next number. */
struct entry articles_add(struct spool *spool, struct group *group, const struct article *article,
                          bool shown, int64_t now);

/* Deletes a held article, with its overview and its relations.  History keeps its fate until
 * remember_until.  Returns the octets freed. */
size_t articles_remove(struct spool *spool, struct group *group, const struct msgid *id,
                       enum fate fate, int64_t remember_until);

/* Records the fate of an article that was withdrawn before it came. */
void articles_note_gone(struct spool *spool, const struct group *group,
                        const struct article *article, enum fate fate, int64_t remember_until);

/* Takes a held article's number away. */
void articles_hide(struct spool *spool, struct group *group, const struct msgid *id);

/* Gives a held article that has no number its group's next. */
void articles_show(struct spool *spool, struct group *group, const struct msgid *id, int64_t now);

/* Lets an article that expired be taken again. */
void articles_readmit(struct spool *spool, const struct msgid *id);

/* Adds to ids at most max of the group's articles dated before `before`, oldest first. */
void articles_dated_before(struct spool *spool, const struct group *group, int64_t before,
                           size_t max, struct msgid_list *ids);

/* Adds to ids the group's articles that have a higher sequence number than that. */
void articles_arrived_after(struct spool *spool, const struct group *group, uint64_t sequence,
                            struct msgid_list *ids);

bool articles_any_in(struct spool *spool, const struct group *group);
uint64_t articles_count(const struct spool *spool);

/* Gives a held article a second copy in the spare file, for as long as it is held.  Returns the
 * octets added, which are none if it has one, as every manifest does. */
size_t articles_keep_spare(struct spool *spool, const struct entry *entry, struct span raw);

/* The rest is for this folder. */

/* A row of history. */
struct entry articles_decode(struct span key, struct span record);
void articles_put_entry(struct spool *spool, const struct entry *entry);

/* For a new spool: stores a body as it was in the old one, and leaves its overview to the caller.
 * recorded is its row of history there, or zeros. */
struct entry articles_restore(struct spool *spool, const struct group *group,
                              const struct article *article, uint64_t sequence,
                              const struct entry *recorded);

/* For a new spool: makes absent an article that history has as held, but that was not restored. */
void articles_note_lost(struct spool *spool, struct group *group, const struct entry *entry,
                        int64_t remember_until);

#endif

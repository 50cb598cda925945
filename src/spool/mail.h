/* Private messages.  They are kept apart from the groups and their history, so that they never
 * expire, are never exported, and cannot make the public pull differ by who the user is.  This
 * folder stores what it is given: src/private encrypts. */
#ifndef UNSEEN_SPOOL_MAIL_H
#define UNSEEN_SPOOL_MAIL_H

#include "article/msgid.h"
#include "base/buf.h"
#include "spool/spool.h"

/* Stored numbers, in all three: add at the end. */
enum mail_state { MAIL_WAITING, MAIL_OPENED, MAIL_UNREADABLE, MAIL_DELETED };

enum mail_origin {
    MAIL_RECEIVED, /* in the user's inbox */
    MAIL_SENT,     /* its original is under the reading key, since that names the recipient */
    MAIL_IMPORTED, /* sent by the official client.  Its original is its text, sealed to the user */
    MAIL_NOTICE,   /* written by the leaf */
};

/* Where an opened message has its number. */
enum mail_list {
    MAIL_UNLISTED,
    MAIL_MESSAGES,    /* local.mail */
    MAIL_SUBMISSIONS, /* posts for the user to approve */
    MAIL_BUNDLES,     /* the mention notices that came with those */
    MAIL_NOTICES,     /* local.notices.  These alone are not private, and not sealed */
};

struct mail {
    struct msgid id;
    enum mail_state state;
    enum mail_origin origin;
    enum mail_list list;
    uint32_t number;   /* in that list; never given twice */
    int64_t arrived;   /* by our clock */
    uint64_t sequence; /* the order of arrival */
    bool unwanted;     /* its sender was ignored when it was opened, so it never counts as new */
};

/* True also for one that was deleted. */
MUST_CHECK bool mail_find(struct spool *spool, const struct msgid *id, struct mail *mail);

/* Stores a message that mail_find does not know, as waiting.  original may be empty. */
struct mail mail_add(struct spool *spool, const struct msgid *id, enum mail_origin origin,
                     struct span original, int64_t now);

void mail_set_original(struct spool *spool, const struct msgid *id, struct span original);

/* These two end the waiting. */
void mail_set_opened(struct spool *spool, struct mail *mail, enum mail_list list,
                     struct span opened);
void mail_set_unreadable(struct spool *spool, struct mail *mail);

/* Removes its contents and the reactions to it.  The ID stays, so that it is not fetched again. */
void mail_delete(struct spool *spool, struct mail *mail);

/* Removes without trace an unreadable one. */
void mail_forget(struct spool *spool, struct mail *mail);

/* Each is valid until the next call here, and absent if there is none. */
struct span mail_original(struct spool *spool, const struct msgid *id);
struct span mail_opened(struct spool *spool, const struct msgid *id);

/* The waiting or the unreadable: how many there are, and the oldest max of them. */
uint64_t mail_count(struct spool *spool, enum mail_state state);
void mail_oldest(struct spool *spool, enum mail_state state, size_t max, struct msgid_list *ids);

/* Adds the IDs of all messages, in any state. */
void mail_all(struct spool *spool, struct msgid_list *ids);

/* How many messages a list has, and the last number given. */
uint32_t mail_list_count(struct spool *spool, enum mail_list list);
uint32_t mail_list_high(struct spool *spool, enum mail_list list);

/* Records that the numbers up to high have been given. */
void mail_raise_high(struct spool *spool, enum mail_list list, uint32_t high);

/* The first message of a list from that number upwards, or downwards. */
MUST_CHECK bool mail_seek(struct spool *spool, enum mail_list list, uint32_t from, bool backwards,
                          struct mail *mail);

void mail_add_reaction(struct spool *spool, const struct msgid *target,
                       const struct msgid *reaction);
void mail_reactions(struct spool *spool, const struct msgid *target, struct msgid_list *reactions);

/* Which post a submission encloses.  The row stays until it is removed, even without its message.
 */
struct mail_enclosure {
    struct msgid post, message;
};

void mail_add_enclosure(struct spool *spool, const struct mail_enclosure *enclosure);
void mail_remove_enclosure(struct spool *spool, const struct mail_enclosure *enclosure);

/* Moves *enclosure on to the next, in the order of the posts.  Start from zeros, or from a post and
 * a message of zeros. */
MUST_CHECK bool mail_next_enclosure(struct spool *spool, struct mail_enclosure *enclosure);

/* A number that is remembered under a name, such as a peer's address; 0 if none is. */
int64_t mail_value(struct spool *spool, const char *name);
void mail_set_value(struct spool *spool, const char *name, int64_t value);

/* For a new spool in which rows of this table or of the files' uses are missing: makes what is left
 * consistent.  Returns how many messages were known, but have no contents left. */
uint64_t mail_mend(struct spool *spool, int64_t now);

#endif

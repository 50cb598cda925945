/* Articles that are valid so far, but wait for something that is not here yet.  Each is
 *
 *   kept   with its body, which is judged again when that comes
 *   shed   without it, for lack of room.  It is woken like the others, and then becomes due
 *   due    without it, and to be fetched again */
#ifndef UNSEEN_SPOOL_DEFERRED_H
#define UNSEEN_SPOOL_DEFERRED_H

#include "article/group_id.h"
#include "article/msgid.h"
#include "article/verdict.h"
#include "spool/origin.h"

struct deferral {
    struct msgid id;
    struct origin origin;
    enum lack lack;
    char lacked[GROUP_ID_MAX + 1]; /* a Group ID or a Message-ID; other people's text */
    int64_t since;                 /* it is given up one retention period after this */
    uint64_t run;                  /* tells the run that deferred it from later ones */
    uint64_t sequence;             /* set when it is added */
    uint32_t octets;               /* of its body, if that is kept */
    uint32_t shed_octets;          /* of its body, if that is shed */
};

/* Replaces any earlier deferral of the ID from that origin.  With an empty raw, it is
 * due.  Past the limits, the origin with the most sheds its oldest bodies. */
void deferred_add(struct spool *spool, struct deferral *deferral, struct span raw);

struct deferred_room {
    uint64_t bodies, octets;
};

/* What more could be kept without shedding any.  A little counts as none. */
struct deferred_room deferred_room(struct spool *spool);

/* Whether the origin is within LIMIT_DEFERRED_IDS with this ID too. */
bool deferred_has_room(struct spool *spool, const struct origin *origin, const struct msgid *id);

bool deferred_find(struct spool *spool, const struct origin *origin, const struct msgid *id,
                   struct deferral *deferral);
void deferred_remove(struct spool *spool, const struct deferral *deferral);

/* Visits the deferrals of id, or with NULL all, until visit returns false.  It may remove the one
 * that it is given. */
void deferred_walk(struct spool *spool, const struct msgid *id,
                   bool (*visit)(void *context, const struct deferral *deferral), void *context);

/* Whether any article waits for that.  lacked is what msgid_of gives for the Message-ID or the
 * Group ID. */
bool deferred_awaits(struct spool *spool, const struct msgid *lacked);

/* Wakes the articles that wait for it, which means that they are to be judged again.  That is
 * stored, so the work may be spread over sessions. */
void deferred_wake(struct spool *spool, const struct msgid *lacked);

/* The same, but they are taken ahead of the others that are awake. */
void deferred_wake_first(struct spool *spool, const struct msgid *lacked);

/* Puts off the articles that this has woken: they are taken last, and only with also_put_off. */
void deferred_put_off(struct spool *spool, const struct msgid *lacked);

/* Whether any is awake; and whether any is, leaving out what was put off. */
bool deferred_any_awake(struct spool *spool);
bool deferred_any_urgent(struct spool *spool);

/* Removes the next that is awake, and adds its body to raw, unless that was shed. */
bool deferred_take_awake(struct spool *spool, bool also_put_off, struct deferral *deferral,
                         struct buf *raw);

uint64_t deferred_count(const struct spool *spool);

#endif

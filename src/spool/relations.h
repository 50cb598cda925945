/* What held articles say about other things: "this cancels that", "this is a pin in that group".
 * A relation is found by its subject, which need not be held, and goes when its owner does. */
#ifndef UNSEEN_SPOOL_RELATIONS_H
#define UNSEEN_SPOOL_RELATIONS_H

#include "spool/articles.h"

/* Stored numbers: add at the end, or see spool/ranked.h for what one subject may have many of.
 * Those that end in _1 are in format 1 alone. */
enum relation_kind {
    RELATION_BY_OWNER, /* the second row of each relation, by which its owner finds it */
    RELATION_CANCEL_1,
    RELATION_EDIT_1,
    RELATION_REACTION, /* subject: its target.  value: the emoji */
    RELATION_REACTOR,  /* subject: a reaction's target and author together */
    RELATION_PIN,      /* subject: the group of a pin or unpin.  value: see spool/decisions.c */
    RELATION_EPOCH_1,
    RELATION_VOTE,  /* subject: the group and body of a council manifest together */
    RELATION_PROOF, /* subject: the group of such a vote */
    RELATION_LINK,  /* subject: a group and seq, where this vote completed a quorum */
    RELATION_SHARER_1,
    RELATION_DEADLINE, /* subject: the owner, a root.  value: its Comment-Days */
    RELATION_CLOSING_1,
    RELATION_CLOSING, /* as RELATION_PIN, for a marker that closes or opens a thread */
    RELATION_SEALED,  /* subject: the group and epoch of a post that has not been opened */
    RELATION_OPENED,  /* subject: the owner.  value: its text, under the reading key */
    RELATION_SHARED,  /* subject: what a plain share in the timeline names.  value: its Group ID */
};

struct relation {
    enum relation_kind kind;
    struct msgid subject;
    struct msgid owner;
    struct key author; /* these four are the owner's, as they were when it was made */
    uint32_t group;
    int64_t date;
    uint64_t sequence;
    struct buf value; /* for the rule that made it */
};

struct relations {
    struct relation *items;
    size_t count;
};

/* A subject that stands for an ID and something more, together. */
struct msgid relations_subject(const struct msgid *id, struct span more);

void relations_add(struct spool *spool, enum relation_kind kind, const struct msgid *subject,
                   const struct entry *owner, struct span value);

/* The same in two steps.  The value starts empty, and is the caller's to free. */
struct relation relations_make(enum relation_kind kind, const struct msgid *subject,
                               const struct entry *owner);
void relations_put(struct spool *spool, const struct relation *relation);

void relations_delete(struct spool *spool, const struct relation *relation);

/* In the order in which their owners arrived.  Release the result with relations_free. */
struct relations relations_to(struct spool *spool, enum relation_kind kind,
                              const struct msgid *subject);
struct relations relations_from(struct spool *spool, enum relation_kind kind,
                                const struct msgid *owner);
void relations_free(struct relations *relations);

/* How many relations_to would give, counting no further than max. */
size_t relations_count(struct spool *spool, enum relation_kind kind, const struct msgid *subject,
                       size_t max);

/* For this folder.  The first reads a row of the table; free its value. */
struct relation relations_decode(struct span key, struct span record);
void relations_drop_owned(struct spool *spool, const struct msgid *owner);

/* For a new spool: takes a row of the old one's table, of either sort here or in spool/ranked.h.
 * Second rows are made anew from the first, so that none is left without its other half. */
void relations_restore(struct spool *spool, struct span key, struct span record);

#endif

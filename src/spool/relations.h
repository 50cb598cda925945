/* What held articles say about other things: "this cancels that", "this is a pin in that group".
 * A relation is found by its subject, which need not be held, and goes when its owner does. */
#ifndef UNSEEN_SPOOL_RELATIONS_H
#define UNSEEN_SPOOL_RELATIONS_H

#include "spool/articles.h"

/* Stored numbers: add at the end. */
enum relation_kind {
    RELATION_CANCEL = 1, /* subject: its target */
    RELATION_EDIT,       /* subject: an earlier version */
    RELATION_REACTION,   /* subject: its target.  value: the emoji */
    RELATION_REACTOR,    /* subject: a reaction's target and author together */
    RELATION_MARKER,     /* subject: the group of a pin or unpin */
    RELATION_EPOCH,      /* subject: the group of a key update */
    RELATION_VOTE,       /* subject: the group and body of a council manifest together */
    RELATION_PROOF,      /* subject: the group of such a vote */
    RELATION_LINK,       /* subject: a group and seq, where this vote completed a quorum */
    RELATION_SHARER,     /* subject: a share's target and author together */
    RELATION_DEADLINE,   /* subject: the owner, a root.  value: its Comment-Days */
    RELATION_CLOSING,    /* subject: the root whose comments it closes or opens */
    RELATION_MACHINERY,  /* subject: a group that a council manifest names, and its signer together
                          */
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

/* Stores a relation again, as when its owner or value has been changed. */
void relations_put(struct spool *spool, const struct relation *relation);
void relations_delete(struct spool *spool, const struct relation *relation);

/* In the order in which their owners arrived.  Release the result with relations_free. */
struct relations relations_to(struct spool *spool, enum relation_kind kind,
                              const struct msgid *subject);
struct relations relations_from(struct spool *spool, enum relation_kind kind,
                                const struct msgid *owner);
void relations_free(struct relations *relations);

/* For spool/articles.c */
void relations_drop_owned(struct spool *spool, const struct msgid *owner);

#endif

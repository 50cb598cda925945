/* What the parts of unseen-push share: the sender for a whole run, and a job for each draft. */
#ifndef UNSEEN_PUSH_SENDER_H
#define UNSEEN_PUSH_SENDER_H

#include "draft/kinds.h"
#include "files/own.h"
#include "outbox/outbox.h"
#include "push/upstream.h"

struct sender {
    const struct config *config;
    const struct log *log;
    struct upstream upstream;
    struct key_pair author;
    struct buf name;           /* for From */
    uint32_t unreadable_draft; /* the number of one that this run could not load, or 0 */

    /* For push/publish.c */
    bool chain_known;
    struct chain chain;     /* all the work that we have */
    struct chain published; /* what the peer holds of it */
    int64_t serial, expires;
    bool publish_tried;
};

struct job {
    struct sender *sender;
    struct outbox_item *item;
    struct queued queued;
    const struct draft_kind *kind;
    struct sending sending; /* what the kind is lent */
    int min_ripe;           /* the group's */
    bool submitted;         /* it goes to the moderators */
    bool group_refused;     /* the peer does not carry its group */
    bool files_refused;     /* the peer does not take its files */
    unsigned files_lost;    /* it was sent, but the peer did not keep this many of its files */
    struct own_hold hold;   /* for files that are stored while it is sent */
};

#endif

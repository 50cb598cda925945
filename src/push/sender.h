/* What the parts of unseen-push share while one draft is on its way.
 *
 * A step that fails says by the status of its error what becomes of the draft: with EX_DATAERR it
 * is refused, and with EX_TEMPFAIL it waits.  Any other status, or a broken courier, ends the run.
 */
#ifndef UNSEEN_PUSH_SENDER_H
#define UNSEEN_PUSH_SENDER_H

#include "outbox/outbox.h"
#include "push/courier.h"

struct sender {
    const struct config *config;
    const struct log *log;
    struct courier courier;
    struct key_pair author;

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
    struct letter letter;
    int min_pow, min_ripe; /* the group's */
    bool submitted;        /* it goes to the moderators */
};

/* The name for From. */
static inline const char *sender_name(const struct sender *sender)
{
    return sender->config->name ? sender->config->name : "anonymous";
}

#endif

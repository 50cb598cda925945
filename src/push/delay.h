/* For --min-age: a post or a letter is held back for a while, in which the user can take it back.
 */
#ifndef UNSEEN_PUSH_DELAY_H
#define UNSEEN_PUSH_DELAY_H

#include "base/map.h"
#include "outbox/outbox.h"

/* Set the first two and zero the rest. */
struct delay {
    const char *state_dir;
    int64_t seconds;
    struct map due; /* when each draft may go, by clock_ticks */
};

/* Whether the draft may go now.  One that cannot be read may, so that the push reports it. */
bool delay_is_over(struct delay *delay, const struct outbox_item *item);

void delay_free(struct delay *delay);

#endif

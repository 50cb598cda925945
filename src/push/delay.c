#include "push/delay.h"

#include "base/clock.h"

#include <stdlib.h>

static int64_t seconds_left(const struct delay *delay, const struct outbox_item *item)
{
    struct queued queued;
    struct error unreported;
    bool waits = outbox_load(delay->state_dir, item, &queued, &unreported) == FILE_READ &&
                 queued_is_post(&queued);
    /* The time of writing was rounded down, and the clock may have been set back since. */
    int64_t left = waits ? queued.written + 1 + delay->seconds - clock_now() : 0;
    queued_free(&queued);
    return left < delay->seconds ? left : delay->seconds;
}

bool delay_is_over(struct delay *delay, const struct outbox_item *item)
{
    if (!delay->seconds)
        return true;
    /* An edit changes the tag, so the new text is held back in its turn. */
    const uint64_t key[] = {item->number, item->tag};
    void **slot = map_slot(&delay->due, span_make(key, sizeof key));
    if (!*slot) {
        int64_t *due = *slot = mem_alloc(1, sizeof *due);
        *due = 1000 * seconds_left(delay, item) + clock_ticks();
    }
    return clock_ticks() >= *(const int64_t *)*slot;
}

void delay_free(struct delay *delay)
{
    map_free(&delay->due, free);
}

#include "spool/numbers.h"

#include "spool/groups.h"
#include "spool/lists.h"
#include "spool/mail.h"
#include "spool/session.h"

/* The gap grows by one each second, so a backup that is restored again skips further than it did
 * the first time.  The limits keep numbers below 2^31 (RFC 3977 section 6) under any clock. */
enum { LEAST_GAP = 20000, MOST_GAP = 50000000, MOST_FLOOR = 2000000000 };

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

uint32_t numbers_next(const struct spool *spool, uint32_t high)
{
    return (uint32_t)larger(high, spool->counters[COUNTER_NUMBER_FLOOR]) + 1;
}

/* More than a group can have used up in so many seconds. */
static uint32_t gap_for(int64_t seconds)
{
    return LEAST_GAP + (uint32_t)(seconds < 0 ? 0 : seconds < MOST_GAP ? seconds : MOST_GAP);
}

/* One floor serves all, since a group that came after the backup needs it too. */
void numbers_skip_ahead(struct spool *spool, int64_t seconds)
{
    uint64_t highest = spool->counters[COUNTER_NUMBER_FLOOR];
    for (const struct group *group = groups_next(spool, ""); group;
         group = groups_next(spool, group->id.text))
        highest = larger(highest, group->high);
    for (enum list list = 0; list < LIST_COUNT; list++)
        highest = larger(highest, lists_size(spool, list).high);
    highest = larger(highest, mail_list_high(spool, MAIL_MESSAGES));
    highest = larger(highest, mail_list_high(spool, MAIL_SUBMISSIONS));
    highest = larger(highest, mail_list_high(spool, MAIL_NOTICES));
    highest += gap_for(seconds);
    spool->counters[COUNTER_NUMBER_FLOOR] = highest < MOST_FLOOR ? highest : MOST_FLOOR;
}

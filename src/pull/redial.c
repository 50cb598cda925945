#include "pull/redial.h"

#include "base/limits.h"

enum { MAX_FRUITLESS = 6, MAX_SILENCES = 1 };

void redial_note_progress(struct redial *redial)
{
    redial->fruitless = redial->strikes = 0;
}

enum redial_plan redial_decide(struct redial *redial, const struct peer *broken)
{
    redial->silences += broken->timed_out;
    if (++redial->total > LIMIT_REDIALS || ++redial->fruitless > MAX_FRUITLESS ||
        redial->silences > MAX_SILENCES)
        return REDIAL_GIVE_UP;
    /* A second silence would cost the whole time-out again, so the first counts double. */
    if (++redial->strikes < 2 && !broken->timed_out)
        return REDIAL_SAME;
    redial->strikes = 0;
    return REDIAL_PASS_OVER;
}

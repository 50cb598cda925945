#include "pull/redial.h"

enum { MAX_REDIALS = 100, MAX_FRUITLESS = 6, MAX_SILENCES = 1 };

void redial_note_progress(struct redial *redial)
{
    redial->fruitless = redial->strikes = 0;
}

enum redial_plan redial_decide(struct redial *redial, const struct peer *broken)
{
    redial->silences += broken->timed_out;
    if (++redial->total > MAX_REDIALS || ++redial->fruitless > MAX_FRUITLESS ||
        redial->silences > MAX_SILENCES)
        return REDIAL_GIVE_UP;
    /* A second silence would cost the whole time-out again, so the first counts double. */
    if (++redial->strikes < 2 && !broken->timed_out)
        return REDIAL_SAME;
    redial->strikes = 0;
    return REDIAL_PASS_OVER;
}

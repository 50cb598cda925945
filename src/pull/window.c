#include "pull/window.h"

enum { FIRST_SIZE = 256, MOST_OCTETS = 4 << 20 };

/* Peers that share are each given this much work beyond a round trip: enough to ride out a hiccup,
 * and the same for all, so that they finish together however their speeds differ. */
enum { BACKLOG_TICKS = 1000 };

struct window window_make(int64_t round_trip, bool shared)
{
    return (struct window){.size = FIRST_SIZE, .round_trip = round_trip, .shared = shared};
}

void window_note_listing(struct window *window, uint64_t ids, int64_t took)
{
    enum { IDS_AS_LARGE_AS_AN_ARTICLE = 35 };
    /* With time added, since a short listing comes in one burst and shows nothing. */
    int64_t flowing =
        (took > window->round_trip ? took - window->round_trip : 0) + BACKLOG_TICKS / 4;
    uint64_t fitting = ids * (uint64_t)(window->round_trip + BACKLOG_TICKS) / (uint64_t)flowing /
                       IDS_AS_LARGE_AS_AN_ARTICLE;
    if (fitting > window->size)
        window->size = fitting < WINDOW_MOST ? (size_t)fitting : WINDOW_MOST;
}

size_t window_size(const struct window *window)
{
    size_t fitting = MOST_OCTETS / (window->usual_octets + 1);
    return fitting < window->size ? fitting : window->size;
}

int64_t window_patience(const struct window *window)
{
    return window->round_trip * 3 / 2 + (int64_t)2 * BACKLOG_TICKS;
}

/* Over Tor the round trip can grow at any time.  Taken for a backlog, that would shrink the window
 * to nothing.  But a backlog shrinks with the requests ahead, and a round trip does not. */
static void learn_round_trip(struct window *window, int64_t took, size_t ahead)
{
    if (!ahead && took > window->round_trip)
        window->round_trip = took;
    bool late = took > window->round_trip + BACKLOG_TICKS;
    bool a_third_fewer = ahead * 3 < window->late_ahead * 2;
    if (late && a_third_fewer && took * 6 > window->late_took * 5)
        window->round_trip = took;
    if (!late || a_third_fewer) {
        window->late_ahead = 0;
        window->late_took = 0;
    }
    if (late && ahead > window->late_ahead)
        window->late_ahead = ahead;
    if (late && took > window->late_took)
        window->late_took = took;
}

void window_note_answer(struct window *window, int64_t took, size_t ahead)
{
    learn_round_trip(window, took, ahead);
    int64_t backlog = took - window->round_trip;
    if (!window->shared || backlog < BACKLOG_TICKS / 4) {
        window->size += 2;
    } else {
        /* What the peer gets through in a round trip and the backlog, at this answer's pace. */
        size_t fitting =
            1 + (size_t)((int64_t)(ahead + 1) * (window->round_trip + BACKLOG_TICKS) / took);
        /* It shrinks by steps, since one hiccup makes the first answers after it seem very slow. */
        if (backlog < BACKLOG_TICKS && fitting > window->size)
            window->size = fitting;
        else if (backlog > BACKLOG_TICKS && fitting < window->size)
            window->size--;
    }
    if (window->size > WINDOW_MOST)
        window->size = WINDOW_MOST;
}

void window_note_octets(struct window *window, size_t octets)
{
    window->usual_octets = (7 * window->usual_octets + octets) / 8;
}

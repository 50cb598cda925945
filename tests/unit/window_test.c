/* The window of a peer that shares, over a link that is worked out and not timed. */
#include "unit.h"

#include "base/mem.h"
#include "pull/window.h"

enum { SECOND = 1000000, FIRST_ROUND_TRIP = SECOND, CHANGE_AT = 20 * SECOND };

/* Times are in microseconds.  The first round trip gives way to the later one at CHANGE_AT. */
struct link_model {
    int64_t per_answer, later_round_trip;
    size_t size_after_change; /* as after a new connection; or 0 */
};

struct outcome {
    double busy;     /* the share of the last minute in which the link carried answers */
    int64_t backlog; /* how long the last answer took beyond its round trip */
};

static struct outcome run_link(struct link_model link)
{
    enum { COUNT_FROM = 60 * SECOND, END = 120 * SECOND };
    struct {
        int64_t sent_at, comes_at;
        size_t ahead;
    } ring[WINDOW_MOST] = {0};
    struct window window = window_make(FIRST_ROUND_TRIP / 1000, true);
    size_t sent = 0, answered = 0, counted = 0;
    int64_t now = 0, last_comes_at = 0, took = 0;
    while (now < END) {
        int64_t round_trip = now < CHANGE_AT ? FIRST_ROUND_TRIP : link.later_round_trip;
        if (now >= CHANGE_AT && link.size_after_change) {
            window.size = link.size_after_change;
            link.size_after_change = 0;
            answered = sent;
            last_comes_at = now;
        }
        for (; sent - answered < window_size(&window); sent++) {
            int64_t start = now + round_trip > last_comes_at ? now + round_trip : last_comes_at;
            last_comes_at = start + link.per_answer;
            ring[sent % WINDOW_MOST].sent_at = now;
            ring[sent % WINDOW_MOST].comes_at = last_comes_at;
            ring[sent % WINDOW_MOST].ahead = sent - answered;
        }
        size_t next = answered++ % WINDOW_MOST;
        now = ring[next].comes_at;
        took = now - ring[next].sent_at;
        window_note_answer(&window, took / 1000, ring[next].ahead);
        counted += now >= COUNT_FROM;
    }
    return (struct outcome){(double)counted * (double)link.per_answer / (END - COUNT_FROM),
                            took - link.later_round_trip};
}

static const int64_t paces[] = {5000, 15000, 100000};
static const int64_t round_trips[] = {1000000, 1400000, 1900000, 2100000, 4000000};

START_TEST(the_link_stays_busy_with_a_short_backlog)
{
    for (size_t i = 0; i < COUNT_OF(paces) * COUNT_OF(round_trips); i++) {
        struct link_model link = {paces[i % COUNT_OF(paces)], round_trips[i / COUNT_OF(paces)],
                                  (size_t)_i};
        struct outcome outcome = run_link(link);
        ck_assert_msg(outcome.busy > 0.9 && outcome.backlog < INT64_C(2) * SECOND,
                      "%ld us an answer, round trips of %ld us: busy %.2f, a backlog of %ld us",
                      (long)link.per_answer, (long)link.later_round_trip, outcome.busy,
                      (long)outcome.backlog);
    }
}
END_TEST

static size_t size_after_listing(uint64_t ids, int64_t octets_a_second)
{
    struct window window = window_make(1000, true);
    window_note_listing(&window, ids, 1000 + (int64_t)ids * 45 * 1000 / octets_a_second);
    return window_size(&window);
}

START_TEST(only_a_long_and_quick_listing_widens_the_first_window)
{
    size_t usual = size_after_listing(0, 1);
    ck_assert_uint_eq(size_after_listing(500, 100000000), usual);
    ck_assert_uint_eq(size_after_listing(10000, 100000), usual);
    ck_assert_uint_gt(size_after_listing(10000, 900000) * 1600, 900000);
    ck_assert_uint_eq(size_after_listing(2000000, 100000000), WINDOW_MOST);
}
END_TEST

UNIT_CASE(window)
{
    tcase_add_test(tests, only_a_long_and_quick_listing_widens_the_first_window);
    tcase_add_loop_test(tests, the_link_stays_busy_with_a_short_backlog, 0, 2);
}

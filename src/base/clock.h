/* Times are seconds since 1970, in UTC.  The local zone is never consulted. */
#ifndef UNSEEN_BASE_CLOCK_H
#define UNSEEN_BASE_CLOCK_H

#include "base/span.h"

#define MINUTE INT64_C(60)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

struct clock_text {
    char text[48];
};

struct clock_fields {
    int year, month, day, hour, minute, second; /* month and day count from 1 */
};

int64_t clock_now(void);

/* Milliseconds that never step back, for deadlines. */
int64_t clock_ticks(void);
void clock_sleep(int64_t milliseconds);

/* Rounds down to ten minutes, the finest time that leaves this machine. */
#define CLOCK_COARSE_STEP (10 * MINUTE)
int64_t clock_coarse(int64_t time);

/* False unless the fields name a moment in the years 1 to 9999. */
bool clock_from_fields(struct clock_fields fields, int64_t *time);
struct clock_fields clock_to_fields(int64_t time);

struct clock_text clock_format_header(int64_t time);      /* Fri, 25 Dec 2026 20:30:00 +0000 */
struct clock_text clock_format_iso(int64_t time);         /* 2026-12-25T20:30:00Z */
struct clock_text clock_format_compact(int64_t time);     /* 20261225203000 */
struct clock_text clock_format_brief(int64_t time);       /* 2026-12-25 20:30 */
struct clock_text clock_format_duration(int64_t seconds); /* 45 s, 12 min, 3 h, 4 days */

/* Exactly the fourteen digits of clock_format_compact. */
bool clock_parse_compact(struct span text, int64_t *time);

/* RFC 3339 ending in Z.  A fraction of a second is dropped. */
bool clock_parse_iso(struct span text, int64_t *time);

#endif

#include "base/clock.h"

#include "base/mem.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

int64_t clock_ticks(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void clock_sleep(int64_t milliseconds)
{
    struct timespec left = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

int64_t clock_coarse(int64_t time)
{
    return time - time % CLOCK_COARSE_STEP;
}

/* The calendar is worked out here, since libc's ends in 2038 where time_t has 32 bits. */

enum { DAYS_IN_400_YEARS = 146097, DAYS_FROM_YEAR_1_TO_1970 = 719162 };

/* Rounds down, for what is negative too. */
static int64_t whole(int64_t amount, int64_t unit)
{
    return amount / unit - (amount % unit < 0);
}

/* Counted from 1970. */
static int64_t first_day_of(int64_t year)
{
    int64_t past = year - 1;
    return past * 365 + whole(past, 4) - whole(past, 100) + whole(past, 400) -
           DAYS_FROM_YEAR_1_TO_1970;
}

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

static bool is_within(int value, int min, int max)
{
    return value >= min && value <= max;
}

bool clock_from_fields(struct clock_fields fields, int64_t *time)
{
    if (!is_within(fields.year, 1, 9999) || !is_within(fields.month, 1, 12) ||
        !is_within(fields.day, 1, days_in_month(fields.year, fields.month)) ||
        !is_within(fields.hour, 0, 23) || !is_within(fields.minute, 0, 59) ||
        !is_within(fields.second, 0, 59))
        return false;
    int64_t day = first_day_of(fields.year) + fields.day - 1;
    for (int month = 1; month < fields.month; month++)
        day += days_in_month(fields.year, month);
    *time = day * DAY + fields.hour * HOUR + fields.minute * MINUTE + fields.second;
    return true;
}

/* A time outside the years 0 to 9999 counts as the nearest inside. */
static int64_t printable(int64_t time)
{
    int64_t first = first_day_of(0) * DAY, last = first_day_of(10000) * DAY - 1;
    return time < first ? first : time > last ? last : time;
}

struct clock_fields clock_to_fields(int64_t time)
{
    int64_t day = whole(printable(time), DAY), second = printable(time) - day * DAY;
    /* By the mean length of a year, this is the year or one of the two after it. */
    int year = 1971 + (int)whole(day * 400, DAYS_IN_400_YEARS), month = 1;
    while (first_day_of(year) > day)
        year--;
    for (day -= first_day_of(year); month < 12 && day >= days_in_month(year, month); month++)
        day -= days_in_month(year, month);
    return (struct clock_fields){year,
                                 month,
                                 (int)day + 1,
                                 (int)(second / HOUR),
                                 (int)(second % HOUR / MINUTE),
                                 (int)(second % MINUTE)};
}

PRINTF_LIKE(1) static struct clock_text text_of(const char *format, ...)
{
    struct clock_text out;
    va_list args;
    va_start(args, format);
    vsnprintf(out.text, sizeof out.text, format, args);
    va_end(args);
    return out;
}

struct clock_text clock_format_header(int64_t time)
{
    static const char days[][4] = {"Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"};
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    struct clock_fields at = clock_to_fields(time);
    int64_t day = whole(printable(time), DAY);
    return text_of("%s, %02d %s %04d %02d:%02d:%02d +0000", days[day - 7 * whole(day, 7)], at.day,
                   months[at.month - 1], at.year, at.hour, at.minute, at.second);
}

struct clock_text clock_format_iso(int64_t time)
{
    struct clock_fields at = clock_to_fields(time);
    return text_of("%04d-%02d-%02dT%02d:%02d:%02dZ", at.year, at.month, at.day, at.hour, at.minute,
                   at.second);
}

struct clock_text clock_format_compact(int64_t time)
{
    struct clock_fields at = clock_to_fields(time);
    return text_of("%04d%02d%02d%02d%02d%02d", at.year, at.month, at.day, at.hour, at.minute,
                   at.second);
}

struct clock_text clock_format_brief(int64_t time)
{
    struct clock_fields at = clock_to_fields(time);
    return text_of("%04d-%02d-%02d %02d:%02d", at.year, at.month, at.day, at.hour, at.minute);
}

struct clock_text clock_format_duration(int64_t seconds)
{
    static const struct {
        int64_t size;
        const char *name;
    } units[] = {{DAY, "days"}, {HOUR, "h"}, {MINUTE, "min"}, {1, "s"}};
    size_t unit = 0;
    while (units[unit].size > 1 && seconds < 2 * units[unit].size)
        unit++;
    struct clock_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 " %s",
             (seconds + units[unit].size / 2) / units[unit].size, units[unit].name);
    return out;
}

/* Takes width digits from *text, and then one of separators unless that is empty. */
static bool take(struct span *text, size_t width, const char *separators, int *field)
{
    size_t len = width + (*separators != '\0');
    uint64_t number = 0;
    bool valid = text->len >= len && span_to_number(span_head(*text, width), 9999, &number) &&
                 span_only(span_skip(span_head(*text, len), width), separators);
    *field = (int)number;
    *text = span_skip(*text, len);
    return valid;
}

bool clock_parse_compact(struct span text, int64_t *time)
{
    struct clock_fields at;
    return take(&text, 4, "", &at.year) && take(&text, 2, "", &at.month) &&
           take(&text, 2, "", &at.day) && take(&text, 2, "", &at.hour) &&
           take(&text, 2, "", &at.minute) && take(&text, 2, "", &at.second) && !text.len &&
           clock_from_fields(at, time);
}

bool clock_parse_iso(struct span text, int64_t *time)
{
    struct clock_fields at;
    if (!take(&text, 4, "-", &at.year) || !take(&text, 2, "-", &at.month) ||
        !take(&text, 2, "Tt ", &at.day) || !take(&text, 2, ":", &at.hour) ||
        !take(&text, 2, ":", &at.minute) || !take(&text, 2, "", &at.second) ||
        !span_ends(text, "Z"))
        return false;
    text.len--;
    if (text.len && !(span_eat(&text, ".") && text.len && span_only(text, "0123456789")))
        return false;
    return clock_from_fields(at, time);
}

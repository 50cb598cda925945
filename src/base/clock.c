#include "base/clock.h"

#include <errno.h>
#include <inttypes.h>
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

bool clock_from_fields(struct clock_fields fields, int64_t *time)
{
    if (fields.year < 1 || fields.year > 9999)
        return false;
    struct tm tm = {.tm_year = fields.year - 1900,
                    .tm_mon = fields.month - 1,
                    .tm_mday = fields.day,
                    .tm_hour = fields.hour,
                    .tm_min = fields.minute,
                    .tm_sec = fields.second};
    *time = timegm(&tm);
    /* timegm carries fields that are out of range into the next. */
    return tm.tm_mon == fields.month - 1 && tm.tm_mday == fields.day && tm.tm_hour == fields.hour &&
           tm.tm_min == fields.minute && tm.tm_sec == fields.second;
}

static struct tm fields_of(int64_t time)
{
    time_t seconds = (time_t)time;
    struct tm tm = {0};
    gmtime_r(&seconds, &tm);
    return tm;
}

struct clock_fields clock_to_fields(int64_t time)
{
    struct tm tm = fields_of(time);
    return (struct clock_fields){tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday,
                                 tm.tm_hour,        tm.tm_min,     tm.tm_sec};
}

struct clock_text clock_format_header(int64_t time)
{
    /* Not strftime, whose names follow the locale. */
    static const char days[][4] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    struct tm tm = fields_of(time);
    struct clock_text out;
    snprintf(out.text, sizeof out.text, "%.3s, %02d %.3s %04d %02d:%02d:%02d +0000",
             days[tm.tm_wday], tm.tm_mday % 100, months[tm.tm_mon], (tm.tm_year + 1900) % 10000,
             tm.tm_hour % 100, tm.tm_min % 100, tm.tm_sec % 100);
    return out;
}

/* Puts the year first.  strftime's own has fewer than four digits before the year 1000. */
static struct clock_text with_whole_year(struct clock_text rest, const struct tm *tm)
{
    struct clock_text out;
    snprintf(out.text, sizeof out.text, "%04d%.32s", tm->tm_year + 1900, rest.text);
    return out;
}

struct clock_text clock_format_iso(int64_t time)
{
    struct tm tm = fields_of(time);
    struct clock_text out = {""};
    strftime(out.text, sizeof out.text, "-%m-%dT%H:%M:%SZ", &tm);
    return with_whole_year(out, &tm);
}

struct clock_text clock_format_compact(int64_t time)
{
    struct tm tm = fields_of(time);
    struct clock_text out = {""};
    strftime(out.text, sizeof out.text, "%m%d%H%M%S", &tm);
    return with_whole_year(out, &tm);
}

struct clock_text clock_format_brief(int64_t time)
{
    struct tm tm = fields_of(time);
    struct clock_text out = {""};
    strftime(out.text, sizeof out.text, "-%m-%d %H:%M", &tm);
    return with_whole_year(out, &tm);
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

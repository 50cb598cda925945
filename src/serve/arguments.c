#include "serve/arguments.h"

#include "base/clock.h"

#include <time.h>

enum { NUMBER_DIGITS = 16, MESSAGE_ID_OCTETS = 250 };

static bool read_number(struct span text, uint32_t *number)
{
    uint64_t value;
    if (text.len > NUMBER_DIGITS || !span_to_number(text, UINT64_MAX, &value))
        return false;
    *number = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    return true;
}

bool arguments_range(struct span text, struct range *range)
{
    struct span first;
    if (!span_next_field(&text, '-', &first) || !read_number(first, &range->from))
        return false;
    range->to = text.data ? UINT32_MAX : range->from;
    return !text.len || read_number(text, &range->to);
}

static bool is_printable_without(struct span text, char excluded)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] <= ' ' || text.data[i] > '~' || text.data[i] == excluded)
            return false;
    return text.len > 0;
}

bool arguments_is_message_id(struct span text)
{
    return text.len <= MESSAGE_ID_OCTETS && span_eat(&text, "<") && span_ends(text, ">") &&
           is_printable_without(span_head(text, text.len - 1), '>');
}

bool arguments_is_header(struct span text)
{
    span_eat(&text, ":");
    return is_printable_without(text, ':');
}

static bool read_moment(struct clock_fields fields, bool local, int64_t *moment)
{
    if (!clock_from_fields(fields, moment))
        return false;
    if (!local)
        return true;
    time_t zoned = mktime(&(struct tm){.tm_year = fields.year - 1900,
                                       .tm_mon = fields.month - 1,
                                       .tm_mday = fields.day,
                                       .tm_hour = fields.hour,
                                       .tm_min = fields.minute,
                                       .tm_sec = fields.second,
                                       .tm_isdst = -1});
    /* Past the end of a 32-bit time_t the zone is unknown, and makes no difference. */
    if (zoned != -1)
        *moment = zoned;
    return true;
}

bool arguments_time(struct span date, struct span time, struct span zone, int64_t now,
                    int64_t *moment)
{
    uint64_t day, second, this_year;
    if ((date.len != 6 && date.len != 8) || time.len != 6 ||
        (zone.data && !span_is_nocase(zone, "GMT")) || !span_to_number(date, UINT32_MAX, &day) ||
        !span_to_number(time, UINT32_MAX, &second) ||
        !span_to_number(span_make(clock_format_compact(now).text, 4), 9999, &this_year))
        return false;
    uint64_t year = day / 10000;
    if (date.len == 6) /* the last year that ended so (RFC 3977 section 7.3.2) */
        year = this_year - (this_year - year) % 100;
    struct clock_fields fields = {(int)year,
                                  (int)(day / 100 % 100),
                                  (int)(day % 100),
                                  (int)(second / 10000),
                                  (int)(second / 100 % 100),
                                  (int)(second % 100)};
    fields.second -= fields.second == 60; /* a leap second */
    return read_moment(fields, !zone.data, moment);
}

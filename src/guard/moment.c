#include "guard/moment.h"

#include "base/clock.h"
#include "base/text.h"

enum { MOST_NUMBERS = 48, DATE_PARTS = 3, MOST_DIGITS = 8 /* as in 20261226 */ };

/* Every zone is a whole number of these from UTC. */
#define ZONE_STEP (15 * MINUTE)
#define WESTMOST (-12 * HOUR)
#define EASTMOST (14 * HOUR)

struct number {
    size_t start, end;
    int value, digits;
};

struct number_scan {
    struct span line;
    struct number numbers[MOST_NUMBERS];
    size_t count;
};

/* A time of day, and the numbers near it that may be its date. */
struct time_of_day {
    size_t first, last; /* the indices of its numbers */
    int hour, minute;
    size_t near[2 * DATE_PARTS], near_count; /* those before it come first, nearest first */
    bool dotted;                             /* as a version number is too */
    bool compact;                            /* 1620 or 162000, as any number may be */
};

static void find_numbers(struct number_scan *scan)
{
    struct number *open = NULL;
    int32_t code;
    for (struct span rest = scan->line, from = rest; text_next(&rest, &code); from = rest) {
        uint64_t digit;
        if (!text_to_number(span_head(from, from.len - rest.len), &digit)) {
            open = NULL;
            continue;
        }
        if (open && open->digits == MOST_DIGITS)
            open = NULL;
        if (!open && scan->count == MOST_NUMBERS)
            return;
        if (!open) {
            open = &scan->numbers[scan->count++];
            *open = (struct number){.start = scan->line.len - from.len};
        }
        open->value = open->value * 10 + (int)digit;
        open->digits++;
        open->end = scan->line.len - rest.len;
    }
}

/* What stands between a number and the next. */
static struct span gap_after(const struct number_scan *scan, size_t index)
{
    size_t from = scan->numbers[index].end;
    return span_head(span_skip(scan->line, from), scan->numbers[index + 1].start - from);
}

/* There is room for "de diciembre de" and "г., в". */
static bool is_near_next(const struct number_scan *scan, size_t index)
{
    struct span gap = gap_after(scan, index), word;
    size_t words = 0;
    for (struct span rest = gap; text_next_word(&rest, &word);)
        words += word.len > 1;
    return words <= 3 && text_length(gap) <= 24;
}

static bool joins_clock(const struct number_scan *scan, size_t index)
{
    static const char *const tight[] = {":", ".", "h", "u", " h ", " Uhr "};
    static const char *const spaced[] = {"h", "：", "時", "时", "点", "點", "시", "分", "분"};
    if (index + 1 >= scan->count || scan->numbers[index + 1].digits > 2 ||
        scan->numbers[index + 1].value > 59)
        return false;
    struct span gap = gap_after(scan, index);
    for (size_t i = 0; i < COUNT_OF(tight); i++)
        if (span_is(gap, tight[i]))
            return scan->numbers[index + 1].digits == 2;
    for (size_t i = 0; i < COUNT_OF(spaced) && !text_is_ascii(gap); i++)
        if (span_is(text_trim(gap), spaced[i]))
            return true;
    return false;
}

static bool joins_date(const struct number_scan *scan, size_t index)
{
    struct span gap = gap_after(scan, index);
    return gap.len == 1 && span_only(gap, "/.-");
}

/* Whether a number is an offset, or goes on from the one before, as in 16:20:00 and 10.0.0.20. */
static bool is_continuation(const struct number_scan *scan, size_t index)
{
    struct span gap = index ? gap_after(scan, index - 1) : SPAN("");
    return span_ends(span_head(scan->line, scan->numbers[index].start), "+") ||
           ((span_is(gap, ":") || span_is(gap, ".")) && scan->numbers[index - 1].digits != 4);
}

static bool read_clock(const struct number_scan *scan, size_t first, struct time_of_day *time)
{
    const struct number *number = &scan->numbers[first];
    if (number->digits == 4 || number->digits == 6) {
        int clock = number->digits == 6 ? number->value / 100 : number->value;
        *time = (struct time_of_day){first, first, clock / 100, clock % 100, .compact = true};
    } else if (number->digits <= 2 && joins_clock(scan, first)) {
        *time =
            (struct time_of_day){first, first + 1 + joins_clock(scan, first + 1), number->value,
                                 number[1].value, .dotted = span_is(gap_after(scan, first), ".")};
    } else {
        return false;
    }
    return time->hour <= 24 && time->minute <= 59 && !is_continuation(scan, first);
}

static bool read_candidate(const struct number_scan *scan, size_t first, struct time_of_day *time)
{
    if (!read_clock(scan, first, time))
        return false;
    for (size_t i = first; i > 0 && first - i < DATE_PARTS && is_near_next(scan, i - 1); i--)
        time->near[time->near_count++] = i - 1;
    for (size_t i = time->last;
         i + 1 < scan->count && i - time->last < DATE_PARTS && is_near_next(scan, i); i++)
        if (!span_ends(gap_after(scan, i), "+") && !span_ends(gap_after(scan, i), " -"))
            time->near[time->near_count++] = i + 1;
    return true;
}

static void include(struct moment *moment, const struct number *number)
{
    moment->start = number->start < moment->start ? number->start : moment->start;
    moment->end = number->end > moment->end ? number->end : moment->end;
}

/* Includes a number near the time that has this value and is not used yet. */
static bool take(const struct number_scan *scan, struct time_of_day *time, int value,
                 struct moment *moment)
{
    for (size_t i = 0; i < time->near_count; i++)
        if (time->near[i] != SIZE_MAX && scan->numbers[time->near[i]].value == value) {
            include(moment, &scan->numbers[time->near[i]]);
            time->near[i] = SIZE_MAX;
            return true;
        }
    return false;
}

static struct moment time_alone(const struct number_scan *scan, const struct time_of_day *time,
                                enum moment_match match)
{
    return (struct moment){match, scan->numbers[time->first].start, scan->numbers[time->last].end,
                           .dotted = time->dotted};
}

/* The index of a number with this value that is no part of the time, or else count. */
static size_t find_value(const struct number_scan *scan, const struct time_of_day *time, int value)
{
    size_t i = 0;
    while (i < scan->count &&
           (scan->numbers[i].value != value || (time && i >= time->first && i <= time->last)))
        i++;
    return i;
}

/* local is the known moment by the clock of some zone. */
static struct moment match_date(const struct number_scan *scan, struct time_of_day time,
                                int64_t local)
{
    struct clock_fields date = clock_to_fields(local);
    struct moment moment = time_alone(scan, &time, MOMENT_DAY_YEAR);
    int in_year = date.month * 100 + date.day;
    if (take(scan, &time, date.year * 10000 + in_year, &moment) ||
        take(scan, &time, date.year % 100 * 10000 + in_year, &moment))
        return moment;
    if (take(scan, &time, date.day, &moment)) {
        bool has_year =
            take(scan, &time, date.year, &moment) || take(scan, &time, date.year % 100, &moment);
        take(scan, &time, date.month, &moment);
        if (!has_year)
            moment.match = time.compact ? MOMENT_NONE : MOMENT_DAY;
        return moment;
    }
    /* The date may stand further off, with too many words between to cut them too. */
    bool has_date = find_value(scan, &time, date.day) < scan->count &&
                    find_value(scan, &time, date.year) < scan->count;
    return time_alone(scan, &time,
                      time.compact      ? MOMENT_NONE
                      : has_date        ? MOMENT_DAY
                      : time.near_count ? MOMENT_NONE
                                        : MOMENT_TIME);
}

static struct moment match_any_date(const struct number_scan *scan, const struct time_of_day *time)
{
    struct moment moment = time_alone(scan, time, MOMENT_NONE);
    bool has_year = false;
    for (size_t i = 0; i < time->near_count && i < DATE_PARTS; i++) {
        include(&moment, &scan->numbers[time->near[i]]);
        has_year |= scan->numbers[time->near[i]].digits == 4;
    }
    if (time->near_count + has_year >= DATE_PARTS && !time->compact && (has_year || !time->dotted))
        moment.match = MOMENT_OTHER;
    return moment;
}

static bool shows(const struct time_of_day *time, int64_t local)
{
    int hour = (int)(local % DAY / HOUR), minute = (int)(local % HOUR / MINUTE);
    return minute == time->minute &&
           (time->hour > 12 ? hour == time->hour % 24 : hour % 12 == time->hour % 12);
}

/* A number may have been taken for the day by chance, as the month of 13.12.26 is on the 12th.  So
 * a date that is written in one piece is taken whole. */
static void include_joined(const struct number_scan *scan, struct moment *moment)
{
    for (size_t i = scan->count - 1; i > 0; i--)
        if (scan->numbers[i].start == moment->start && joins_date(scan, i - 1))
            include(moment, &scan->numbers[i - 1]);
    for (size_t i = 0; i + 1 < scan->count; i++)
        if (scan->numbers[i].end == moment->end && joins_date(scan, i))
            include(moment, &scan->numbers[i + 1]);
}

static struct moment match(const struct number_scan *scan, const struct time_of_day *time,
                           int64_t known)
{
    struct moment any = match_any_date(scan, time), best = any;
    for (int64_t offset = WESTMOST; known && offset <= EASTMOST; offset += ZONE_STEP) {
        if (!shows(time, known + offset))
            continue;
        struct moment moment = match_date(scan, *time, known + offset);
        if (any.match && moment.match < MOMENT_CALENDAR) {
            moment = any;
            moment.match = MOMENT_CALENDAR;
        }
        if (moment.match > best.match)
            best = moment;
    }
    include_joined(scan, &best);
    size_t end = scan->numbers[time->last].end;
    end += zone_length(span_skip(scan->line, end), &best.zone);
    best.end = end > best.end ? end : best.end;
    /* A template may say "GMT" after a local time. */
    if (best.zone == ZONE_UTC && best.match >= MOMENT_DAY && !shows(time, known))
        best.zone = ZONE_LOCAL;
    return best;
}

/* For a line with no time, and two numbers or more.  It takes in all of them. */
static struct moment match_date_alone(const struct number_scan *scan, int64_t known)
{
    struct moment moment = {MOMENT_DATE, scan->numbers[0].start,
                            .end = scan->numbers[scan->count - 1].end};
    if (!span_is(gap_after(scan, scan->count - 2), "-"))
        zone_length(span_skip(scan->line, scan->numbers[scan->count - 2].end), &moment.zone);
    int today = clock_to_fields(known).day;
    const int days[] = {today, clock_to_fields(known + WESTMOST).day,
                        clock_to_fields(known + EASTMOST).day};
    for (size_t i = 0; i < COUNT_OF(days); i++)
        if ((days[i] != today || moment.zone == ZONE_LOCAL) &&
            find_value(scan, NULL, days[i]) < scan->count)
            return moment;
    return (struct moment){0};
}

struct moment moment_find(struct span line, int64_t known)
{
    struct number_scan scan = {.line = line};
    struct moment best = {0};
    bool has_clock = false;
    find_numbers(&scan);
    for (size_t i = 0; i < scan.count; i++) {
        struct time_of_day time;
        if (!read_candidate(&scan, i, &time))
            continue;
        has_clock |= !time.compact && !time.dotted;
        struct moment moment = match(&scan, &time, known);
        /* In "10.12.26 16:20" the date looks like a time too, and comes first. */
        if (moment.match > best.match ||
            (moment.match && moment.match == best.match && !time.dotted && moment.start < best.end))
            best = moment;
    }
    bool may_be_date = known && !has_clock && scan.count > 1 && scan.count <= DATE_PARTS + 1;
    return !best.match && may_be_date ? match_date_alone(&scan, known) : best;
}

#include "draft/moment.h"

#include "base/clock.h"
#include "base/text.h"

enum { MOST_NUMBERS = 48, DATE_PARTS = 3 };

/* Every zone is a whole number of these from UTC. */
#define ZONE_STEP (15 * MINUTE)

struct number {
    size_t start, end;
    int value, digits;
};

struct scan {
    struct span line;
    struct number numbers[MOST_NUMBERS];
    size_t count;
};

/* A time of day, and the numbers near it that may be its date. */
struct candidate {
    size_t hour, last; /* indices; last is that of the minutes or the seconds */
    size_t near[2 * DATE_PARTS], near_count; /* those before it come first, nearest first */
    bool dotted;                             /* as a version number is too */
};

static void find_numbers(struct scan *scan)
{
    struct number *open = NULL;
    int32_t code;
    for (struct span rest = scan->line, from = rest; text_next(&rest, &code); from = rest) {
        uint64_t digit;
        if (!text_to_number(span_head(from, from.len - rest.len), &digit)) {
            open = NULL;
            continue;
        }
        if (!open && scan->count == MOST_NUMBERS)
            return;
        if (!open) {
            open = &scan->numbers[scan->count++];
            *open = (struct number){.start = scan->line.len - from.len};
        }
        open->value = open->digits++ < 8 ? open->value * 10 + (int)digit : -1;
        open->end = scan->line.len - rest.len;
    }
}

/* What stands between a number and the next. */
static struct span gap_after(const struct scan *scan, size_t index)
{
    size_t from = scan->numbers[index].end;
    return span_head(span_skip(scan->line, from), scan->numbers[index + 1].start - from);
}

/* There is room for "de diciembre de" and "г., в". */
static bool is_near_next(const struct scan *scan, size_t index)
{
    struct span gap = gap_after(scan, index), word;
    size_t words = 0;
    for (struct span rest = gap; text_next_word(&rest, &word);)
        words += word.len > 1;
    return words <= 3 && text_length(gap) <= 24;
}

static bool joins_clock(const struct scan *scan, size_t index)
{
    static const char *const separators[] = {":",  ".",  "h",  "：", "時",
                                             "时", "点", "시", "分", "분"};
    if (index + 1 >= scan->count || scan->numbers[index + 1].digits > 2 ||
        scan->numbers[index + 1].value > 59)
        return false;
    struct span gap = gap_after(scan, index);
    if (text_is_ascii(gap) &&
        (scan->numbers[index + 1].digits != 2 || (gap.len > 1 && !span_is(gap, " h "))))
        return false;
    for (size_t i = 0; i < COUNT_OF(separators); i++)
        if (span_is(text_trim(gap), separators[i]))
            return true;
    return false;
}

static bool read_candidate(const struct scan *scan, size_t hour, struct candidate *time)
{
    const struct number *number = &scan->numbers[hour];
    struct span before = span_head(scan->line, number->start);
    if (number->digits > 2 || number->value > 24 || !joins_clock(scan, hour) ||
        span_ends(before, "+") || (hour && span_is(gap_after(scan, hour - 1), ":")))
        return false;
    *time = (struct candidate){hour, hour + 1 + joins_clock(scan, hour + 1),
                               .dotted = span_is(gap_after(scan, hour), ".")};
    for (size_t i = hour; i > 0 && hour - i < DATE_PARTS && is_near_next(scan, i - 1); i--)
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
static bool take(const struct scan *scan, struct candidate *time, int value, struct moment *moment)
{
    for (size_t i = 0; i < time->near_count; i++)
        if (time->near[i] != SIZE_MAX && scan->numbers[time->near[i]].value == value) {
            include(moment, &scan->numbers[time->near[i]]);
            time->near[i] = SIZE_MAX;
            return true;
        }
    return false;
}

static struct moment time_alone(const struct scan *scan, const struct candidate *time,
                                enum moment_match match)
{
    return (struct moment){match, scan->numbers[time->hour].start,
                           .end = scan->numbers[time->last].end};
}

/* local is the known moment by the clock of some zone. */
static struct moment match_date(const struct scan *scan, struct candidate time, int64_t local)
{
    struct clock_fields date = clock_to_fields(local);
    struct moment moment = time_alone(scan, &time, MOMENT_DAY_YEAR);
    if (!take(scan, &time, date.day, &moment))
        return time_alone(scan, &time, time.near_count || time.dotted ? MOMENT_NONE : MOMENT_TIME);
    bool has_year =
        take(scan, &time, date.year, &moment) || take(scan, &time, date.year % 100, &moment);
    take(scan, &time, date.month, &moment);
    if (!has_year)
        moment.match = time.dotted ? MOMENT_NONE : MOMENT_DAY;
    return moment;
}

static struct moment match_any_date(const struct scan *scan, const struct candidate *time)
{
    struct moment moment = time_alone(scan, time, MOMENT_NONE);
    bool has_year = false;
    for (size_t i = 0; i < time->near_count && i < DATE_PARTS; i++) {
        include(&moment, &scan->numbers[time->near[i]]);
        has_year |= scan->numbers[time->near[i]].digits == 4;
    }
    if (time->near_count + has_year >= DATE_PARTS)
        moment.match = MOMENT_OTHER;
    return moment;
}

static struct moment match(const struct scan *scan, const struct candidate *time, int64_t known)
{
    struct moment best = match_any_date(scan, time);
    int hour = scan->numbers[time->hour].value, minute = scan->numbers[time->hour + 1].value;
    for (int64_t offset = -12 * HOUR; known && offset <= 14 * HOUR; offset += ZONE_STEP) {
        struct clock_fields local = clock_to_fields(known + offset);
        if (local.minute != minute ||
            (hour > 12 ? local.hour != hour % 24 : local.hour % 12 != hour % 12))
            continue;
        struct moment moment = match_date(scan, *time, known + offset);
        if (moment.match > best.match)
            best = moment;
    }
    return best;
}

static bool is_utc(struct span zone)
{
    bool named = span_eat(&zone, "UTC") || span_eat(&zone, "GMT") || span_eat(&zone, "Z");
    return (named && !zone.len) ||
           ((span_eat(&zone, "+") || span_eat(&zone, "-")) && zone.len && span_only(zone, "0:"));
}

/* Whether a word after a time belongs to it: "PM", "Uhr", "CET", "+0545", "GMT-3". */
static bool qualifies_time(struct span word)
{
    static const char *const known[] = {"am", "pm", "a.m.", "p.m.", "Uhr",
                                        "h",  "分", "秒",   "분",   "초"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (span_is_nocase(word, known[i]))
            return true;
    size_t letters = 0;
    while (letters < word.len && word.data[letters] >= 'A' && word.data[letters] <= 'Z')
        letters++;
    struct span offset = span_skip(word, letters);
    if (!offset.len)
        return span_is(word, "Z") ||
               (letters >= 3 && letters <= 5 &&
                (span_ends(word, "T") || span_is(word, "UTC") || span_is(word, "MSK")));
    return (span_eat(&offset, "+") || span_eat(&offset, "-")) && offset.len &&
           span_only(offset, "0123456789:");
}

static void include_qualifiers(struct span line, size_t from, struct moment *moment)
{
    for (struct span rest = span_skip(line, from), word; text_next_word(&rest, &word);) {
        bool bracketed = span_eat(&word, "(");
        size_t len = word.len;
        while (word.len && span_has(SPAN(",:;)]"), word.data[word.len - 1]))
            word.len--;
        if (!qualifies_time(word) && !(span_ends(word, ".") && (word.len--, qualifies_time(word))))
            return;
        size_t end = (size_t)(word.data - line.data) + word.len + (bracketed && word.len < len);
        moment->end = end > moment->end ? end : moment->end;
        moment->says_utc |= is_utc(word);
    }
}

struct moment moment_find(struct span line, int64_t known)
{
    struct scan scan = {.line = line};
    struct moment best = {0};
    find_numbers(&scan);
    for (size_t i = 0; i < scan.count; i++) {
        struct candidate time;
        if (!read_candidate(&scan, i, &time))
            continue;
        struct moment moment = match(&scan, &time, known);
        include_qualifiers(line, scan.numbers[time.last].end, &moment);
        /* In "10.12.26 16:20" the date looks like a time too, and comes first. */
        if (moment.match > best.match ||
            (moment.match && moment.match == best.match && !time.dotted && moment.start < best.end))
            best = moment;
    }
    return best;
}

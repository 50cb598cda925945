#include "article/date.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"

#include <string.h>

enum { DAY_WORD, MONTH_WORD, YEAR_WORD, TIME_WORD, ZONE_WORD, WORDS };

static void swap(struct span *a, struct span *b)
{
    struct span first = *a;
    *a = *b;
    *b = first;
}

static struct span without_comma(struct span word)
{
    return span_ends(word, ",") ? span_head(word, word.len - 1) : word;
}

static bool read_field(struct span text, int *field)
{
    int64_t number;
    if (!text_to_integer(text, &number) || number < -9999 || number > 9999)
        return false;
    *field = (int)number;
    return true;
}

/* Cuts text at separator, and says into how many parts; more than three count as four. */
static size_t cut(struct span text, char separator, struct span parts[4])
{
    size_t count = 0;
    while (count < 4 && span_next_field(&text, separator, &parts[count]))
        count++;
    return count;
}

static struct span without_weekday(struct span text)
{
    static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    struct span rest = text = text_trim(text), first;
    if (!text_next_word(&rest, &first))
        return text;
    for (size_t i = 0; i < COUNT_OF(days); i++)
        if (span_is_nocase(first, days[i]))
            return rest;
    const char *comma = memrchr(first.data, ',', first.len);
    return comma ? span_skip(text, (size_t)(comma - first.data) + 1) : text;
}

static bool find_words(struct span text, struct span words[WORDS])
{
    size_t count = 0;
    struct span parts[4];
    for (text = without_weekday(text); count < WORDS && text_next_word(&text, &words[count]);)
        count++;
    if (count == 3 && cut(words[0], '-', parts) == 3) { /* RFC 850: 25-Dec-26 */
        words[ZONE_WORD] = words[2];
        words[TIME_WORD] = words[1];
        memcpy(words, parts, 3 * sizeof *parts);
        return true;
    }
    if (count == 4) { /* the zone is missing, or follows the time without a space */
        struct span time = words[TIME_WORD];
        cut(time, span_has(time, '+') ? '+' : '-', parts);
        words[TIME_WORD] = parts[0].len ? parts[0] : time;
        words[ZONE_WORD] = span_skip(time, words[TIME_WORD].len);
    }
    return count >= 4;
}

static int month_of(struct span word)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (int i = 0; i < 12; i++)
        if (span_is_nocase(word, months[i]) || !span_compare_nocase(word, span_make(months[i], 3)))
            return i + 1;
    return 0;
}

static bool read_time(struct span word, struct clock_fields *at)
{
    struct span parts[4];
    size_t count = cut(word, span_has(word, ':') ? ':' : '.', parts);
    return (count == 2 || count == 3) && read_field(parts[0], &at->hour) &&
           read_field(parts[1], &at->minute) && (count == 2 || read_field(parts[2], &at->second));
}

static bool read_zone(struct span word, int64_t *offset)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"AST", -4}, {"ADT", -3}, {"EST", -5}, {"EDT", -4}, {"CST", -6},
                 {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}};
    int64_t number = 0;
    if (!text_to_integer(word, &number))
        for (size_t i = 0; i < COUNT_OF(zones); i++)
            if (span_is_nocase(word, zones[i].name))
                number = zones[i].hours * INT64_C(100);
    *offset = number / 100 % 10000 * HOUR + number % 100 * MINUTE;
    return number > -2400 && number < 2400 && *offset > -DAY && *offset < DAY;
}

bool date_parse(struct span text, int64_t *time)
{
    struct span words[WORDS];
    if (!find_words(text, words))
        return false;
    /* asctime's order: Dec 25 17:00:00 [EST] 2026 */
    if (!month_of(words[MONTH_WORD]))
        swap(&words[DAY_WORD], &words[MONTH_WORD]);
    if (span_has(words[YEAR_WORD], ':'))
        swap(&words[YEAR_WORD], &words[TIME_WORD]);
    uint64_t digit;
    if (words[YEAR_WORD].len && !text_to_number(text_head(words[YEAR_WORD], 1), &digit))
        swap(&words[YEAR_WORD], &words[ZONE_WORD]);

    struct clock_fields at = {.month = month_of(words[MONTH_WORD])};
    int64_t offset;
    if (!read_field(without_comma(words[DAY_WORD]), &at.day) ||
        !read_field(without_comma(words[YEAR_WORD]), &at.year) ||
        !read_time(without_comma(words[TIME_WORD]), &at) || !read_zone(words[ZONE_WORD], &offset))
        return false;
    if (at.year < 100)
        at.year += at.year > 68 ? 1900 : 2000;
    if (!clock_from_fields(at, time))
        return false;
    *time -= offset;
    return true;
}

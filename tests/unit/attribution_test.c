#include "unit.h"

#include "base/clock.h"
#include "guard/attribution.h"
#include "guard/moment.h"

#include <stdio.h>
#include <time.h>

/* Saturday 2026-12-26, 10:40:07 UTC.  In Nepal it is 16:25 then. */
#define KNOWN INT64_C(1798281607)

static const struct {
    const char *text, *taken;
    enum zone_said said;
} zones[] = {
    {" PM, Bo wrote:", " PM", ZONE_UNSAID},
    {" Uhr schrieb Bo:", " Uhr", ZONE_UNSAID},
    {" UTC, Bo wrote:", " UTC", ZONE_UTC},
    {" +0000, Bo wrote:", " +0000", ZONE_UTC},
    {" +0545, Bo wrote:", " +0545", ZONE_LOCAL},
    {" CET, Bo wrote:", " CET", ZONE_LOCAL},
    {" GMT+5:45, Bo wrote:", " GMT+5:45", ZONE_LOCAL},
    {" GMT +05:45 (Nepal Time), Bo", " GMT +05:45 (Nepal Time)", ZONE_LOCAL},
    {", Bo wrote:", "", ZONE_UNSAID},
    {" schrieb Bo:", "", ZONE_UNSAID},
};

START_TEST(a_zone_is_taken_with_its_time)
{
    enum zone_said said;
    struct span text = span_of(zones[_i].text);
    assert_span(span_head(text, zone_length(text, &said)), zones[_i].taken);
    ck_assert_int_eq(said, zones[_i].said);
}

static const struct {
    const char *line, *numbers;
    enum moment_match match;
} moments[] = {
    {"On 2026-12-26 16:25, Bo wrote:", "2026-12-26 16:25", MOMENT_DAY_YEAR},
    {"On 12/26/26 4:25 PM, Bo wrote:", "12/26/26 4:25 PM", MOMENT_DAY_YEAR},
    {"Am 26.12.26 um 11:40 schrieb Bo:", "26.12.26 um 11:40", MOMENT_DAY_YEAR},
    {"On 2026-12-27 00:40 +1400, Bo wrote:", "2026-12-27 00:40 +1400", MOMENT_DAY_YEAR},
    {"On Dec 26, 16:25, Bo wrote:", "26, 16:25", MOMENT_DAY},
    {"At 16:25, Bo wrote:", "16:25", MOMENT_TIME},
    {"At ١٦:٢٥, Bo wrote:", "١٦:٢٥", MOMENT_TIME},
    {"در ۱۴۰۵/۱۰/۵ 14:10، Bo", "۱۴۰۵/۱۰/۵ 14:10", MOMENT_CALENDAR},
    {"On 2025-03-01 09:13, Bo wrote:", "2025-03-01 09:13", MOMENT_OTHER},
    {"On 2026-12-27, Bo wrote:", "2026-12-27", MOMENT_DATE},
    {"On 2026-12-26, Bo wrote:", "", MOMENT_NONE},
    {"At 16:26, Bo wrote:", "", MOMENT_NONE},
    {"Bo has 3 cats and 12 dogs:", "", MOMENT_NONE},
    {"", "", MOMENT_NONE},
};

START_TEST(a_moment_is_found_by_its_numbers)
{
    struct span line = span_of(moments[_i].line);
    struct moment found = moment_find(line, KNOWN);
    ck_assert_int_eq(found.match, moments[_i].match);
    if (found.match != MOMENT_NONE)
        assert_span(span_skip(span_head(line, found.end), found.start), moments[_i].numbers);
}

static const struct quoted quoted = {
    {"Bo~dvi6", 7}, {"dvi63nsu25z3gatz", 16}, KNOWN, {"Post\n", 5}};

static const struct {
    const char *typed, *sent;
} texts[] = {
    {"On 12/26/26 4:25 PM, Bo~dvi6 wrote:\n> Post\nYes.\n", "Bo~dvi6 wrote:\n> Post\nYes.\n"},
    {"On 12/26/26\n4:25 PM, Bo~dvi6\nwrote:\n> Post\n", "Bo~dvi6 wrote:\n> Post\n"},
    {"On 12/26/26 4:25 PM, my dear Bo~dvi6 wrote:\n> Post\n",
     "On [...], my dear Bo~dvi6 wrote:\n> Post\n"},
    {"Bo~dvi6 writes:\n> Post\n", "Bo~dvi6 writes:\n> Post\n"},
    {"We meet on 2027-01-05 at 19:00.\n", "We meet on 2027-01-05 at 19:00.\n"},
    {"> Post\nTry version 16.25 of it.\n", "> Post\nTry version 16.25 of it.\n"},
};

START_TEST(only_the_local_time_goes)
{
    struct buf text = {0};
    buf_add_text(&text, texts[_i].typed);
    attribution_hide_time(&text, &quoted);
    assert_span(buf_span(&text), texts[_i].sent);
    buf_free(&text);
}

/* Each quarter of an hour from UTC-12 to UTC+14 */
START_TEST(every_zone_gives_the_same_text)
{
    time_t local = (time_t)(KNOWN + 15 * MINUTE * (_i - 48));
    struct tm parts;
    char line[100];
    strftime(line, sizeof line, "On %a, %d %b %Y %I:%M:%S %p, Bo~dvi6 wrote:\n> Post\n",
             gmtime_r(&local, &parts));
    struct buf text = {0};
    buf_add_text(&text, line);
    attribution_hide_time(&text, &quoted);
    assert_span(buf_span(&text), "Bo~dvi6 wrote:\n> Post\n");
    buf_free(&text);
}

START_TEST(the_own_text_has_no_attribution_or_quotation)
{
    struct buf own = {0};
    attribution_add_own_text(&own, SPAN("At 16:25, Bo~dvi6 wrote:\n> Post\n\n+1\n\n-- \nAda\n"),
                             &quoted);
    assert_span(span_trim(buf_span(&own)), "+1");
    buf_free(&own);
}

UNIT_CASE(attribution)
{
    tcase_add_loop_test(tests, a_zone_is_taken_with_its_time, 0, COUNT_OF(zones));
    tcase_add_loop_test(tests, a_moment_is_found_by_its_numbers, 0, COUNT_OF(moments));
    tcase_add_loop_test(tests, only_the_local_time_goes, 0, COUNT_OF(texts));
    tcase_add_loop_test(tests, every_zone_gives_the_same_text, 0, 105);
    tcase_add_test(tests, the_own_text_has_no_attribution_or_quotation);
}

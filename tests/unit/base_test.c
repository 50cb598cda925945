#include "unit.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/map.h"
#include "base/pack.h"
#include "base/text.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

START_TEST(numbers_are_strict_and_bounded)
{
    uint64_t number;
    ck_assert(span_to_number(SPAN("18446744073709551615"), UINT64_MAX, &number));
    ck_assert_uint_eq(number, UINT64_MAX);
    ck_assert(!span_to_number(SPAN("18446744073709551616"), UINT64_MAX, &number));
    ck_assert(!span_to_number(SPAN("5"), 4, &number));
    ck_assert(!span_to_number(SPAN(""), 9, &number));
    ck_assert(!span_to_number(SPAN("-1"), 9, &number));
    ck_assert(!span_to_number(SPAN("1 "), 99, &number));
}
END_TEST

START_TEST(cleaned_text_has_no_controls)
{
    struct buf out = {0};
    text_add_line(&out, SPAN("æ\033[2J\r\n\xc2\x9b\xff\0"));
    assert_span(buf_span(&out), "æ\uFFFD[2J  \uFFFD\uFFFD\uFFFD");
    buf_truncate(&out, 0);
    text_add_lines(&out, SPAN("a\tb\r\n\nc\a"), "|");
    assert_span(buf_span(&out), "a\tb||c\uFFFD");
    buf_free(&out);
}
END_TEST

START_TEST(text_is_clean_exactly_when_cleaning_changes_nothing)
{
    char text[] = "A line of some length æ\r\n";
    for (size_t i = 0; i < 256 * (sizeof text - 1); i++) {
        size_t at = i / 256;
        char was = text[at];
        struct buf shown = {0};
        text[at] = (char)i;
        struct span spoiled = span_make(text, sizeof text - 1);
        text_add_lines(&shown, spoiled, "\r\n");
        ck_assert(text_is_clean_lines(spoiled) ==
                  (span_equal(spoiled, buf_span(&shown)) && span_ends(spoiled, "\n")));
        ck_assert(!span_has(buf_span(&shown), '\033') && !span_has(buf_span(&shown), '\177'));
        buf_free(&shown);
        text[at] = was;
    }
}
END_TEST

START_TEST(white_space_is_unicodes)
{
    assert_span(text_trim(SPAN("\u00a0\x1f a å\u3000\t")), "a å");
    ck_assert(text_is_utf8(SPAN("long enough 日本")));
    ck_assert(!text_is_utf8(SPAN("surrogate \xed\xa0\x80")));
    ck_assert(!text_is_utf8(SPAN("cut \xe6\x97")));
}
END_TEST

START_TEST(encodings_come_back)
{
    uint8_t octets[40] = {0}, back[40];
    char base32[80];
    struct buf base64 = {0};
    size_t len;
    for (int i = 0; i < _i; i++)
        octets[i] = (uint8_t)(251 * i + _i);
    encoding_to_base32(octets, _i, base32);
    ck_assert(encoding_from_base32(span_of(base32), back, _i));
    ck_assert_mem_eq(back, octets, _i);
    encoding_add_base64(&base64, octets, _i);
    ck_assert(encoding_from_base64(buf_span(&base64), back, _i, &len));
    ck_assert_mem_eq(back, octets, _i);
    ck_assert(!encoding_from_base64(buf_span(&base64), back, _i - 1, &len));
    buf_free(&base64);
}
END_TEST

START_TEST(impossible_dates_are_refused)
{
    int64_t time;
    ck_assert(clock_parse_compact(SPAN("20240229235959"), &time));
    ck_assert_str_eq(clock_format_header(time).text, "Thu, 29 Feb 2024 23:59:59 +0000");
    ck_assert(clock_parse_compact(SPAN("00261225203000"), &time));
    ck_assert_str_eq(clock_format_compact(time).text, "00261225203000");
    ck_assert_str_eq(clock_format_iso(time).text, "0026-12-25T20:30:00Z");
    ck_assert(!clock_parse_compact(SPAN("20230229235959"), &time));
    ck_assert(!clock_parse_compact(SPAN("202402292359590"), &time));
    ck_assert(clock_parse_iso(SPAN("1970-01-02T00:00:00.5Z"), &time));
    ck_assert_int_eq(time, DAY);
    ck_assert(!clock_parse_iso(SPAN("1970-01-02T00:00:00+00:00"), &time));
}
END_TEST

START_TEST(packed_times_sort)
{
    struct buf before = {0}, after = {0};
    pack_time(&before, -5);
    pack_time(&after, 5);
    struct span record = buf_span(&before);
    ck_assert_int_lt(span_compare(record, buf_span(&after)), 0);
    ck_assert_int_eq(unpack_time(&record), -5);
    buf_free(&before);
    buf_free(&after);
}
END_TEST

START_TEST(a_map_keeps_its_keys_as_it_grows)
{
    struct map map = {0};
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 1000; i++)
            ck_assert(map_add(&map, span_make(&i, sizeof i)) == (round == 0));
    ck_assert_ptr_null(map_get(&map, SPAN("other")));
    map_free(&map, NULL);
}
END_TEST

START_TEST(creating_never_overwrites)
{
    char *folder = unit_folder(), *path = mem_printf("%s/file", folder);
    struct error error;
    struct buf contents = {0};
    ck_assert(file_create(path, SPAN("first"), &error));
    ck_assert(!file_create(path, SPAN("second"), &error));
    ck_assert_int_eq(errno, EEXIST);
    ck_assert_int_eq(file_read(path, 5, &contents, &error), FILE_READ);
    assert_span(buf_span(&contents), "first");
    ck_assert_int_eq(file_read(path, 4, &contents, &error), FILE_TOO_LARGE);
    buf_free(&contents);
    free(path);
    free(folder);
}
END_TEST

START_TEST(a_second_run_is_turned_away)
{
    char *folder = unit_folder();
    struct error error;
    int first = lock_run(folder, "pull", &error);
    ck_assert_int_ge(first, 0);
    ck_assert_int_eq(lock_run(folder, "pull", &error), -1);
    ck_assert_int_eq(error.status, EX_TEMPFAIL);
    close(first);
    free(folder);
}
END_TEST

/* libc is the oracle, as far as its time_t reaches. */
START_TEST(the_calendar_holds_from_year_1_to_9999)
{
    int64_t first, last, again;
    ck_assert(clock_parse_iso(SPAN("0001-01-01T00:00:00Z"), &first));
    ck_assert(clock_parse_iso(SPAN("9999-12-31T23:59:59Z"), &last));
    ck_assert_int_eq(last, INT64_C(253402300799));
    ck_assert_str_eq(clock_format_header(INT64_C(2208988800)).text,
                     "Sun, 01 Jan 2040 00:00:00 +0000");
    ck_assert_str_eq(clock_format_iso(INT64_MAX).text, "9999-12-31T23:59:59Z");
    ck_assert(!clock_parse_iso(SPAN("2100-02-29T00:00:00Z"), &again));
    ck_assert(!clock_parse_iso(SPAN("2026-12-31T23:59:60Z"), &again));
    for (int64_t time = first; time <= last; time += 29 * DAY + 3607) {
        struct clock_fields at = clock_to_fields(time);
        struct tm tm;
        bool right = clock_from_fields(at, &again) && again == time;
        if ((time_t)time == time && gmtime_r(&(time_t){time}, &tm))
            right = right && tm.tm_year + 1900 == at.year && tm.tm_mon + 1 == at.month &&
                    tm.tm_mday == at.day && tm.tm_hour == at.hour;
        if (!right)
            ck_abort_msg("wrong at %s", clock_format_iso(time).text);
    }
}
END_TEST

UNIT_CASE(base)
{
    tcase_add_test(tests, the_calendar_holds_from_year_1_to_9999);
    tcase_add_test(tests, numbers_are_strict_and_bounded);
    tcase_add_test(tests, cleaned_text_has_no_controls);
    tcase_add_test(tests, text_is_clean_exactly_when_cleaning_changes_nothing);
    tcase_add_test(tests, white_space_is_unicodes);
    tcase_add_loop_test(tests, encodings_come_back, 1, 8);
    tcase_add_test(tests, impossible_dates_are_refused);
    tcase_add_test(tests, packed_times_sort);
    tcase_add_test(tests, a_map_keeps_its_keys_as_it_grows);
    tcase_add_test(tests, creating_never_overwrites);
    tcase_add_test(tests, a_second_run_is_turned_away);
}

#include "unit.h"

#include "base/clock.h"
#include "serve/arguments.h"
#include "serve/dispatch.h"

#include <string.h>

static const struct {
    const char *text;
    bool valid;
    struct range range;
} ranges[] = {
    {"7", true, {7, 7}},
    {"007-", true, {7, UINT32_MAX}},
    {"9-3", true, {9, 3}},
    {"1-9999999999999999", true, {1, UINT32_MAX}},
    {.text = "1-99999999999999999"},
    {.text = "-5"},
    {.text = "1--"},
    {.text = "+1"},
    {.text = ""},
};

START_TEST(ranges_are_read)
{
    struct range range;
    ck_assert_int_eq(arguments_range(span_of(ranges[_i].text), &range), ranges[_i].valid);
    if (ranges[_i].valid)
        ck_assert_mem_eq(&range, &ranges[_i].range, sizeof range);
}
END_TEST

static const char *const times[][3] = {
    {"20240229", "235959", "2024-02-29T23:59:59Z"},
    {"261231", "000000", "2026-12-31T00:00:00Z"},
    {"270101", "000000", "1927-01-01T00:00:00Z"},
    {"000101", "000060", "2000-01-01T00:00:59Z"},
    {"20230229", "000000", "refused"},
    {"20260101", "006000", "refused"},
    {"2026101", "000000", "refused"},
};

START_TEST(times_are_read_as_in_2026)
{
    int64_t now, moment;
    ck_assert(clock_parse_iso(SPAN("2026-06-01T00:00:00Z"), &now));
    bool valid =
        arguments_time(span_of(times[_i][0]), span_of(times[_i][1]), SPAN("GMT"), now, &moment);
    assert_span(span_of(valid ? clock_format_iso(moment).text : "refused"), times[_i][2]);
}
END_TEST

START_TEST(a_reply_is_one_short_line)
{
    struct client client = {0};
    struct buf text = {0};
    buf_add_text(&text, "a\r\n");
    while (text.len < 2000)
        buf_add_text(&text, "日");
    client_reply(&client, "403 %s", buf_text(&text));
    ck_assert_uint_eq(client.out.len, strlen("403 a  \r\n") + 167 * strlen("日"));
    ck_assert(span_starts(buf_span(&client.out), "403 a  日"));
    ck_assert(span_ends(buf_span(&client.out), "日\r\n"));
    buf_free(&text);
    client_free(&client);
}
END_TEST

START_TEST(any_words_get_one_reply)
{
    static const char *const words[] = {
        "ARTICLE", "list", "ACTIVE",  "HDR",  "XPAT", "OVER",   "GROUP",  "LISTGROUP", "NEXT", "1-",
        "<a@b>",   "*",    "NEWNEWS", "\xff", "GMT",  "260101", "000000", "AUTHINFO",  "USER", "["};
    char *folder = unit_folder();
    const struct config config = {.state_dir = folder};
    const struct service service = {&config, &(struct log){"test", LOG_LEVEL_ERROR}};
    struct client client = {&service, -1, -1, .group = {"a@aaaaaaaaaaaaaaaa"}};
    for (unsigned seed = 1, round = 0; round < 3000; round++) {
        struct buf line = {0};
        for (int count = rand_r(&seed) % 6; count > 0; count--)
            buf_printf(&line, "%s ", words[(size_t)rand_r(&seed) % COUNT_OF(words)]);
        dispatch_line(&client, buf_span(&line));
        struct span rest = buf_span(&client.out), first;
        struct reply reply;
        ck_assert(span_next_line(&rest, &first) && wire_parse_reply(first, &reply));
        ck_assert(reply.code < 400 ? span_is(rest, ".\r\n") || span_ends(rest, "\n.\r\n")
                                   : !rest.len);
        ck_assert(!client.done);
        buf_truncate(&client.out, 0);
        buf_free(&line);
    }
    client_free(&client);
    free(folder);
}
END_TEST

UNIT_CASE(serve)
{
    tcase_add_loop_test(tests, ranges_are_read, 0, COUNT_OF(ranges));
    tcase_add_loop_test(tests, times_are_read_as_in_2026, 0, COUNT_OF(times));
    tcase_add_test(tests, a_reply_is_one_short_line);
    tcase_add_test(tests, any_words_get_one_reply);
}

#include "unit.h"

#include "article/article.h"
#include "article/date.h"
#include "article/emoji.h"
#include "article/json.h"
#include "article/lenient.h"
#include "article/tags.h"
#include "base/limits.h"
#include "base/text.h"

#define INVALID INT64_MIN

struct reading {
    const char *text;
    int64_t value;
};

struct form {
    const char *text;
    bool valid;
};

static void assert_reads(bool (*read)(struct span text, int64_t *value), struct reading reading)
{
    int64_t value;
    if (!read(span_of(reading.text), &value))
        value = INVALID;
    ck_assert_msg(value == reading.value, "\"%s\" gave %lld", reading.text, (long long)value);
}

/* What Python 3.11's email.utils.parsedate_to_datetime gives, with no zone taken as UTC. */
static const struct reading dates[] = {
    {"Fri, 25 Dec 2026 20:30:00 +0000", 1798230600},
    {"25 Dec 2026 20:30:00 -0000", 1798230600},
    {"Mon, 25 Dec 2026 20:30 +0130", 1798225200},
    {"Fri,25 Dec 2026 20:30:00 -0800", 1798259400},
    {"fri 25 DECEMBER 2026 20:30:00 est", 1798248600},
    {"25 Dec 2026 20:30:00", 1798230600},
    {"25 Dec 2026 20:30:00+0100", 1798227000},
    {"25 Dec 2026 20:30:00 CEST", 1798230600},
    {"25 Dec 2026 20:30:00 +0000 (UTC)", 1798230600},
    {"25 Dec 2026 20.30.15 GMT", 1798230615},
    {"Friday, 25-Dec-26 20:30:00 GMT", 1798230600},
    {"Fri Dec 25 20:30:00 2026", 1798230600},
    {"Fri Dec 25 20:30:00 EST 2026", 1798248600},
    {"Dec 25, 2026 20:30:00 Z", 1798230600},
    {"1 Jan 68 00:00:00 GMT", 3092601600},
    {"1 Jan 69 00:00:00 GMT", -31536000},
    {"29 Feb 2028 0:0:0 +2359", 1835308860},
    {"29 Feb 2026 00:00:00 GMT", INVALID},
    {"25 Dec 2026 24:00:00 GMT", INVALID},
    {"25 Dec 2026 23:59:60 GMT", INVALID},
    {"25 Dec 2026 20:30:00 +2400", INVALID},
    {"25 Dec 10000 20:30:00 GMT", INVALID},
    {"25 Dez 2026 20:30:00 GMT", INVALID},
    {"25 Dec 2026 20 GMT", INVALID},
    {"25 Dec 2026", INVALID},
    {"2026-12-25T20:30:00Z", INVALID},
    {"", INVALID},
};

START_TEST(dates_are_read_as_nodes_read_them)
{
    assert_reads(date_parse, dates[_i]);
}
END_TEST

static const struct reading integers[] = {
    {"7", 7},
    {" +007\t", 7},
    {"-1_000", -1000},
    {"9223372036854775806", INT64_MAX - 1},
    {"9223372036854775808", INT64_MAX},
    {"-99999999999999999999", -INT64_MAX},
    {"", INVALID},
    {"-", INVALID},
    {"-+1", INVALID},
    {"_1", INVALID},
    {"1_", INVALID},
    {"1__0", INVALID},
    {"1 0", INVALID},
    {"1.0", INVALID},
    {"0x1", INVALID},
};

START_TEST(integers_are_loose_and_saturate)
{
    assert_reads(text_to_integer, integers[_i]);
}
END_TEST

static bool read_json_integer(struct span text, int64_t *number)
{
    json_t *value = json_loadb(text.data, text.len, JSON_DECODE_ANY, NULL);
    ck_assert_ptr_nonnull(value);
    bool read = lenient_json_integer(value, number);
    json_decref(value);
    return read;
}

static const struct reading json_integers[] = {
    {"3", 3},         {"-3.9", -3},      {"1e300", INT64_MAX}, {"true", 1},
    {"\" 1_0\"", 10}, {"null", INVALID}, {"[1]", INVALID},     {"\"1.5\"", INVALID},
};

START_TEST(so_are_those_in_json)
{
    assert_reads(read_json_integer, json_integers[_i]);
}
END_TEST

static const struct reading times[] = {
    {"1970-01-02T01:01:01Z", 90061},
    {"19700102T010101Z", 90061},
    {"1970-01-02 01:01:01.999Z", 90061},
    {"1970-01-02ø01:01Z", 90060},
    {"1970-01-02T01Z", 90000},
    {"1970-01-02T01:01:01", INVALID},
    {"1970-01-02T01:01:01+00:00", INVALID},
    {"1970-01-02T01:01:01z", INVALID},
    {"1970-01-02Z", INVALID},
    {"1970-01-02T1Z", INVALID},
    {"1970-02-30T00:00:00Z", INVALID},
    {"1970-01-02T01:01:01.Z", INVALID},
    {"Z", INVALID},
};

START_TEST(times_are_loose_but_in_utc)
{
    assert_reads(lenient_time, times[_i]);
}
END_TEST

static const struct form objects[] = {
    {"{}", true},
    {"{}\r\n", true},
    {"{} ", false},
    {"{ }", false},
    {"[]", false},
    {"{", false},
    {"{\"a\":1,\"b\":[true,null,{}]}", true},
    {"{\"b\":1,\"a\":1}", false},
    {"{\"a\":1,\"a\":1}", false},
    {"{\"a\":1,}", false},
    {"{\"Z\":1,\"a\":1,\"ø\":1}", true},
    {"{\"\\n\":1,\"A\":1}", true},
    {"{\"a\":\"\\\"\\\\\\n\\u001f\\u0000/ø\"}", true},
    {"{\"a\":\"\\u001F\"}", false},
    {"{\"a\":\"\\u000a\"}", false},
    {"{\"a\":\"\\u00f8\"}", false},
    {"{\"a\":\"\\/\"}", false},
    {"{\"a\":\"\t\"}", false},
    {"{\"a\":\"\\", false},
    {"{\"a\":-123456789012345678901234567890}", true},
    {"{\"a\":01}", false},
    {"{\"a\":-0}", false},
    {"{\"a\":[1.0,-0.0,0.1,0.0001,1e-05,1e+16,1000000000000000.0]}", true},
    {"{\"a\":1.50}", false},
    {"{\"a\":1e16}", false},
    {"{\"a\":0.00001}", false},
    {"{\"a\":1e+999}", false},
    {"{\"a\":[NaN,Infinity,-Infinity]}", true},
};

static bool is_canonical(struct span text)
{
    json_t *object = json_load_canonical(text);
    json_decref(object);
    return object != NULL;
}

static void assert_form(bool (*valid)(struct span text), struct form form)
{
    ck_assert_msg(valid(span_of(form.text)) == form.valid, "wrong about \"%s\"", form.text);
}

START_TEST(json_is_canonical_as_python_writes_it)
{
    assert_form(is_canonical, objects[_i]);
}
END_TEST

START_TEST(json_may_nest_up_to_the_limit)
{
    struct buf text = {0};
    int arrays = LIMIT_JSON_DEPTH - 1 + _i;
    buf_add_text(&text, "{\"a\":");
    for (int i = 0; i < 2 * arrays; i++)
        buf_add_char(&text, i < arrays ? '[' : ']');
    buf_add_char(&text, '}');
    ck_assert(is_canonical(buf_span(&text)) == !_i);
    buf_free(&text);
}
END_TEST

#define SELECTOR "\uFE0F"
#define JOINER "\u200D"

static const struct form emoji[] = {
    {"👍", true},
    {"❤", true},
    {"❤" SELECTOR, true},
    {"👍🏽", true},
    {"🇩🇰", true},
    {"1" SELECTOR "\u20E3", true},
    {"🧑🏻" JOINER "🤝" JOINER "🧑🏿", true},
    {"", false},
    {"1", false},
    {"👍👍", false},
    {"👍 ", false},
    {"🏽", false},
    {"👍🏽🏽", false},
    {"🇩🇩", false},
    {SELECTOR, false},
    {"\xF0\x9F\x91", false},
};

START_TEST(a_reaction_is_one_emoji)
{
    assert_form(emoji_is_one, emoji[_i]);
}
END_TEST

START_TEST(emoji_differ_by_tone_but_not_by_selector)
{
    ck_assert(emoji_equal(SPAN("❤" SELECTOR), SPAN("❤")));
    ck_assert(!emoji_equal(SPAN("👍🏽"), SPAN("👍")));
}
END_TEST

#define SIXTEEN "æøåæøåæøåæøåæøåæ"

static const struct form tags[] = {
    {"", true},
    {"økonomi,3d , a-b", true},
    {"日本, عربي", true},
    {SIXTEEN SIXTEEN, true},
    {SIXTEEN SIXTEEN "a", false},
    {"Linux", false},
    {"ǅ", false},
    {"c++", false},
    {"two words", false},
    {"a_b", false},
    {"-a", false},
    {"a,", false},
    {"a,,b", false},
    {"a\u030A", false},
    {"\u1112\u1161", false},
    {"\uAC00\u11A7", true},
    {"\uAC00\u11A8", false},
    {"\u11A7\uAC00\u11A7\u1112\u1161", false},
    {"\xFF", false},
};

START_TEST(tags_are_lower_case_words_in_any_script)
{
    assert_form(tags_valid, tags[_i]);
}
END_TEST

static const struct form languages[] = {
    {"da", true},  {"fil, en", true}, {"d", false},     {"dansk", false},
    {"DA", false}, {"da en", false},  {"da,da", false},
};

START_TEST(languages_are_bare_codes)
{
    assert_form(tags_valid_languages, languages[_i]);
}
END_TEST

static bool splits(struct span raw)
{
    struct article article;
    return verdict_ok(article_split(raw, &article));
}

static const struct form heads[] = {
    {"A: 1\r\nB:\r\n\r\n", true}, {"A: 1\r\n", false},       {"A: 1\r\n 2\r\n\r\n", false},
    {"A\r\n\r\n", false},         {"A B: 1\r\n\r\n", false}, {"A: 1\r\na: 1\r\n\r\n", false},
    {"Path: x\r\n\r\n", false},
};

START_TEST(headers_are_single_unfolded_lines)
{
    assert_form(splits, heads[_i]);
}
END_TEST

START_TEST(transport_headers_go_from_the_head_only)
{
    struct buf raw = {0};
    buf_add_text(&raw, "PATH: a\r\nPaths: b\r\nXref: c\r\n\r\nPath: d\r\n");
    article_strip_transport(&raw);
    assert_span(buf_span(&raw), "Paths: b\r\n\r\nPath: d\r\n");
    buf_free(&raw);
}
END_TEST

UNIT_CASE(article)
{
    tcase_add_loop_test(tests, dates_are_read_as_nodes_read_them, 0, COUNT_OF(dates));
    tcase_add_loop_test(tests, integers_are_loose_and_saturate, 0, COUNT_OF(integers));
    tcase_add_loop_test(tests, so_are_those_in_json, 0, COUNT_OF(json_integers));
    tcase_add_loop_test(tests, times_are_loose_but_in_utc, 0, COUNT_OF(times));
    tcase_add_loop_test(tests, json_is_canonical_as_python_writes_it, 0, COUNT_OF(objects));
    tcase_add_loop_test(tests, json_may_nest_up_to_the_limit, 0, 2);
    tcase_add_loop_test(tests, a_reaction_is_one_emoji, 0, COUNT_OF(emoji));
    tcase_add_test(tests, emoji_differ_by_tone_but_not_by_selector);
    tcase_add_loop_test(tests, tags_are_lower_case_words_in_any_script, 0, COUNT_OF(tags));
    tcase_add_loop_test(tests, languages_are_bare_codes, 0, COUNT_OF(languages));
    tcase_add_loop_test(tests, headers_are_single_unfolded_lines, 0, COUNT_OF(heads));
    tcase_add_test(tests, transport_headers_go_from_the_head_only);
}

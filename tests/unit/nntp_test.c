#include "unit.h"

#include "nntp/address.h"
#include "nntp/matcher.h"
#include "nntp/wildmat.h"
#include "nntp/wire.h"

#include <fnmatch.h>

#define ONION "abcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqrstuvwx.onion"

/* Reads lines, and a block after each 220, from input given in pieces of step octets. */
static void transcribe(struct span input, size_t step, size_t limit, struct buf *out)
{
    struct wire_reader reader = {0};
    struct wire_block block = {0};
    for (;;) {
        struct span line = {0};
        enum wire_status status =
            block.text ? wire_read_block(&reader, &block) : wire_read_line(&reader, limit, &line);
        if (status == WIRE_MORE) {
            if (!input.len)
                break;
            ck_assert_uint_le(reader.input.len - reader.start, limit + 1);
            wire_reader_add(&reader, span_head(input, step));
            input = span_skip(input, step);
            continue;
        }
        buf_add(out, status == WIRE_TOO_LONG ? SPAN("(too long)") : line);
        buf_add_char(out, '|');
        block = (struct wire_block){.text = span_is(line, "220") ? out : NULL, .limit = limit};
    }
    wire_reader_free(&reader);
}

static const char transcript[] = "0123456789abcdef\r\n0123456789abcdefg\r\nbare\n"
                                 "220\r\n..\r\n.x\na\0b\r\r\n\r\n.\r\n"
                                 "220\r\nfits\r\n0123456789abcdefghijklmn.\r\n430 no\r\n..\r\n.\r\n"
                                 "220\r\n0123456789abcde\r\n.\r\n"
                                 "220\r\n.\r\n205\r\nunfinished";

START_TEST(input_reads_the_same_however_it_is_cut)
{
    struct buf out = {0};
    transcribe(span_make(transcript, sizeof transcript - 1), (size_t)_i, 16, &out);
    ck_assert(span_equal(buf_span(&out), SPAN("0123456789abcdef|(too long)|bare|"
                                              "220|.\r\n.x\r\na\0b\r\n\r\n|"
                                              "220|(too long)|220|(too long)|220||205|")));
    buf_free(&out);
}
END_TEST

START_TEST(an_endless_line_is_reported_before_it_ends)
{
    struct buf out = {0};
    transcribe(SPAN("0123456789abcdefghijklmnopqrstuvwxyz"), 1, 8, &out);
    assert_span(buf_span(&out), "(too long)|");
    buf_free(&out);
}
END_TEST

START_TEST(blocks_are_stuffed)
{
    struct buf out = {0};
    wire_add_block(&out, SPAN(".\r\n..a\n\nb."));
    assert_span(buf_span(&out), "..\r\n...a\r\n\r\nb.\r\n.\r\n");
    buf_free(&out);
}
END_TEST

START_TEST(replies_start_with_a_code)
{
    struct reply reply;
    ck_assert(wire_parse_reply(SPAN("220 0 <a>"), &reply));
    ck_assert_int_eq(reply.code, 220);
    assert_span(reply.text, "0 <a>");
    ck_assert(wire_parse_reply(SPAN("430"), &reply));
    const char *bad[] = {"", "22", "2200", "220-more", "099 x", "600 x", " 220", "HTTP/1.1 400"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!wire_parse_reply(span_of(bad[i]), &reply), "%s", bad[i]);
}
END_TEST

START_TEST(the_last_matching_pattern_decides)
{
    struct span wildmat = SPAN("dk.*,!dk.x*,dk.x?z");
    ck_assert(wildmat_match(wildmat, SPAN("dk.snak")));
    ck_assert(!wildmat_match(wildmat, SPAN("dk.xy")));
    ck_assert(wildmat_match(wildmat, SPAN("dk.xøz")));
    ck_assert(!wildmat_match(wildmat, SPAN("DK.snak")));
    ck_assert(wildmat_match(SPAN("[]a][!]][a-]["), SPAN("]x-[")));
    ck_assert(wildmat_is_valid(wildmat));
    const char *bad[] = {"", "a,", "a,!", "a b", "a\r\nQUIT", "\xff"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!wildmat_is_valid(span_of(bad[i])), "%s", bad[i]);
}
END_TEST

static size_t draw(uint32_t *seed, size_t below)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % below;
}

static void add_random(struct buf *out, uint32_t *seed, size_t kinds, size_t count)
{
    static const char *const items[] = {"a", "b", "c", "*", "*", "?", "[ab]", "[!a]", "[b-c]"};
    while (count--)
        buf_add_text(out, items[draw(seed, kinds)]);
}

START_TEST(patterns_match_as_in_the_c_library)
{
    uint32_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct buf pattern = {0}, name = {0};
        add_random(&pattern, &seed, 9, draw(&seed, 6));
        add_random(&name, &seed, 3, draw(&seed, 7));
        if (wildmat_match_pattern(buf_span(&pattern), buf_span(&name)) !=
            (fnmatch(buf_text(&pattern), buf_text(&name), 0) == 0))
            ck_abort_msg("%s against %s", buf_text(&pattern), buf_text(&name));
        buf_free(&pattern);
        buf_free(&name);
    }
}
END_TEST

START_TEST(a_matcher_agrees_with_the_plain_way)
{
    static const char *const items[] = {"a", "ø",  "b",    "*",     "?", "[!a]",
                                        ",", ",!", "[]a]", "[b-ø]", "[", "\\"};
    uint32_t seed = 1;
    size_t matches = 0;
    for (int round = 0; round < 3000; round++) {
        /* The long start carries the rest across a word of the matcher's bits. */
        struct buf wildmat = {0}, name = {0};
        size_t shared = round % 2 ? 55 + draw(&seed, 10) : 0;
        for (size_t i = 0; i < shared; i++)
            buf_add_char(&wildmat, 'a');
        buf_add(&name, buf_span(&wildmat));
        for (size_t count = draw(&seed, 8); count; count--)
            buf_add_text(&wildmat, items[draw(&seed, COUNT_OF(items))]);
        struct matcher *matcher = matcher_for_wildmat(buf_span(&wildmat));
        for (int tries = 0; tries < 6; tries++) {
            bool expected = wildmat_match(buf_span(&wildmat), buf_span(&name));
            if (matcher_matches(matcher, buf_span(&name)) != expected)
                ck_abort_msg("%s against %s", buf_text(&wildmat), buf_text(&name));
            matches += expected;
            buf_add_text(&name, items[draw(&seed, 3)]);
        }
        matcher_free(matcher);
        buf_free(&wildmat);
        buf_free(&name);
    }
    ck_assert_uint_gt(matches, 1000);
}
END_TEST

START_TEST(many_stars_do_not_explode)
{
    struct buf pattern = {0}, name = {0};
    for (int i = 0; i < 1000; i++) {
        buf_add_text(&pattern, "*a");
        buf_add_text(&name, "aaaa");
    }
    buf_add_char(&pattern, 'b');
    ck_assert(!wildmat_match(buf_span(&pattern), buf_span(&name)));
    buf_free(&pattern);
    buf_free(&name);
}
END_TEST

START_TEST(pieces_together_match_what_the_whole_does)
{
    uint32_t seed = (uint32_t)_i;
    struct buf whole = {0}, piece = {0}, name = {0};
    size_t exclusions = 0, room = 24;
    for (int i = 0; i < 12; i++) {
        bool excludes = draw(&seed, 3) == 0;
        buf_printf(&whole, "%s%s", i ? "," : "", excludes ? "!" : "");
        add_random(&whole, &seed, 6, 3);
        exclusions += excludes ? 5 : 0;
    }
    for (int round = 0; round < 100; round++) {
        buf_truncate(&name, 0);
        add_random(&name, &seed, 3, 3);
        bool in_piece = false, in_whole = wildmat_match(buf_span(&whole), buf_span(&name));
        for (struct span rest = buf_span(&whole); wildmat_next_piece(&rest, room, &piece);) {
            if (piece.len > room || piece.data[0] == '!')
                ck_abort_msg("%s", piece.data);
            in_piece = in_piece || wildmat_match(buf_span(&piece), buf_span(&name));
        }
        if (exclusions + 3 <= room ? in_piece != in_whole : in_whole && !in_piece)
            ck_abort_msg("%s against %s", whole.data, name.data);
    }
    buf_free(&whole);
    buf_free(&piece);
    buf_free(&name);
}
END_TEST

START_TEST(patterns_that_no_group_id_matches_are_known)
{
    const char *good[] = {
        "*", "dk.*", "dk.snak@*", "*@abcdefghijklmnop", "*z", "a?????????????????"};
    const char *bad[] = {"dk.snak", "dk.snak@", "*.snak", "dk..*", "a@abc",
                         "*@*@*",   "ø*",       ".*",     "*0"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        ck_assert_msg(wildmat_pattern_fits_group(span_of(good[i])), "%s", good[i]);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!wildmat_pattern_fits_group(span_of(bad[i])), "%s", bad[i]);
}
END_TEST

START_TEST(an_address_has_one_spelling)
{
    const char *pairs[][2] = {
        {ONION, "onion:" ONION ":119"},
        {"ONION:" ONION ".:120", "onion:" ONION ":120"},
        {"tls:News.Example", "tls:news.example:563"},
        {"tls:[::1]", "tls:[::1]:563"},
        {"test:127.0.0.1:65535", "test:127.0.0.1:65535"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct address address;
        struct error error;
        ck_assert_msg(address_parse(span_of(pairs[i][0]), &address, &error), "%s", error.text);
        struct address_text text = address_format(&address);
        ck_assert_str_eq(text.text, pairs[i][1]);
    }
}
END_TEST

START_TEST(bad_addresses_are_refused)
{
    const char *bad[] = {"",
                         "news.example",
                         "127.0.0.1:119",
                         "test:host",
                         "test:host:0",
                         "test:host:65536",
                         "tls:",
                         "tls:host:",
                         "tls:a/b",
                         "tls:a@b",
                         "tls:[::1",
                         "tls:[::1]563",
                         "onion:short.onion",
                         "onion:news.example",
                         "i2p:a.i2p",
                         "test:x.onion:1",
                         "test:X.ONION.:1",
                         "test:x.onion..:1",
                         "test:x.onion.example:1",
                         "test:x\u3002onion:1",
                         "test:x%2eonion:1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct address address;
        struct error error;
        ck_assert_msg(!address_parse(span_of(bad[i]), &address, &error), "%s", bad[i]);
    }
}
END_TEST

UNIT_CASE(nntp)
{
    tcase_add_loop_test(tests, input_reads_the_same_however_it_is_cut, 1, 40);
    tcase_add_test(tests, an_endless_line_is_reported_before_it_ends);
    tcase_add_test(tests, blocks_are_stuffed);
    tcase_add_test(tests, replies_start_with_a_code);
    tcase_add_test(tests, the_last_matching_pattern_decides);
    tcase_add_test(tests, patterns_match_as_in_the_c_library);
    tcase_add_test(tests, a_matcher_agrees_with_the_plain_way);
    tcase_add_test(tests, many_stars_do_not_explode);
    tcase_add_loop_test(tests, pieces_together_match_what_the_whole_does, 1, 30);
    tcase_add_test(tests, patterns_that_no_group_id_matches_are_known);
    tcase_add_test(tests, an_address_has_one_spelling);
    tcase_add_test(tests, bad_addresses_are_refused);
}

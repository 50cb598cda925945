#include "unit.h"

#include "base/text.h"
#include "render/header.h"
#include "render/rendering.h"

#include <gmime/gmime.h>
#include <string.h>

static void add_random_line(struct buf *out, unsigned *seed)
{
    static const char *const pieces[] = {"a",  "Z9", " ", "  ", "=?",
                                         "?=", "_",  "=", "ø",  "日",
                                         "😀",  "\"", "(", ",",  "=?UTF-8?Q?x?="};
    buf_add_text(out, "æ");
    for (int count = rand_r(seed) % 80; count > 0; count--)
        buf_add_text(out, pieces[(size_t)rand_r(seed) % COUNT_OF(pieces)]);
}

START_TEST(any_line_survives_encoding_and_folding)
{
    g_mime_init();
    for (unsigned seed = 1, round = 0; round < 300; round++) {
        struct buf text = {0}, encoded = {0}, header = {0};
        add_random_line(&text, &seed);
        header_add_encoded(&encoded, buf_span(&text));
        header_add_folded(&header, SPAN("Keywords"), buf_span(&encoded), 76);
        ck_assert(text_is_ascii(buf_span(&header)));
        for (struct span rest = buf_span(&header), line; span_next_line(&rest, &line);)
            ck_assert_uint_le(line.len, 76);
        char *unfolded = g_mime_utils_header_unfold(buf_text(&header) + strlen("Keywords:"));
        char *decoded = g_mime_utils_header_decode_text(NULL, unfolded);
        assert_span(buf_span(&text), decoded);
        g_free(decoded);
        g_free(unfolded);
        buf_free(&text);
        buf_free(&encoded);
        buf_free(&header);
    }
    g_mime_shutdown();
}
END_TEST

START_TEST(folding_keeps_long_words_whole)
{
    struct buf out = {0};
    header_add_folded(&out, SPAN("A"), SPAN("bbbbbbbbbbbb cc dd eeeee ffffffffffff"), 10);
    assert_span(buf_span(&out), "A: bbbbbbbbbbbb\r\n cc dd\r\n eeeee\r\n ffffffffffff\r\n");
    buf_free(&out);
}
END_TEST

static const char *const names[][2] = {
    {"Søren Ærø", "Søren Ærø~d2fr"}, {"", "~d2fr"},
    {" a \t\u2003 b ", "a b~d2fr"},  {"Bo~abcd <bo@x>", "Bo-abcd [bo at x]~d2fr"},
    {"a\"b\\(c)", "a'b/[c]~d2fr"},   {"\x1b[1m\u202e\xff", "\uFFFD[1m\uFFFD\uFFFD~d2fr"},
};

START_TEST(a_name_passes_for_nothing_else)
{
    struct buf out = {0};
    header_add_name(&out, span_of(names[_i][0]), &(struct fingerprint){"d2frabcdefghijkl"});
    assert_span(buf_span(&out), names[_i][1]);
    buf_free(&out);
}
END_TEST

START_TEST(a_rendering_keeps_nothing_of_the_one_before)
{
    const struct style style = {0};
    struct rendering rendering = {0};
    struct buf line = {0};
    rendering_start(&rendering, &style, "a@b", 1, &(struct msgid){{1}}, 86400);
    rendering_set_from(&rendering, &style, SPAN("Søren"), SPAN("s@x"));
    buf_add_text(&rendering.fields[FIELD_SUBJECT], "Grød");
    buf_add_text(&rendering.fields[FIELD_REFERENCES], "<a@b>");
    rendering_add_text(&rendering, SPAN("one\r\ntwo\r\n"));
    rendering_finish(&rendering, &style);

    rendering_start(&rendering, &style, "a@b", 2, &(struct msgid){{0}}, 0);
    rendering_set_from(&rendering, &style, SPAN("Bo"), SPAN("b@x"));
    buf_add_text(&rendering.fields[FIELD_SUBJECT], "Hej");
    rendering_add_text(&rendering, SPAN("x\r\n"));
    rendering_finish(&rendering, &style);
    rendering_add_overview(&line, &rendering);
    char *expected = mem_printf("\tHej\t\"Bo\" <b@x>\tThu, 01 Jan 1970 00:00:00 +0000\t"
                                "<aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa@unseenet>\t\t%zu\t1\t"
                                "Xref: unseen a@b:2",
                                rendering.head.len + strlen("\r\nx\r\n"));
    assert_span(buf_span(&line), expected);
    free(expected);
    buf_free(&line);
    rendering_free(&rendering);
}
END_TEST

UNIT_CASE(render)
{
    tcase_add_test(tests, any_line_survives_encoding_and_folding);
    tcase_add_test(tests, folding_keeps_long_words_whole);
    tcase_add_loop_test(tests, a_name_passes_for_nothing_else, 0, COUNT_OF(names));
    tcase_add_test(tests, a_rendering_keeps_nothing_of_the_one_before);
}

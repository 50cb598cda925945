#include "nntp/rnews.h"
#include "unit.h"

#include <stdlib.h>

/* The articles, each in brackets, and a letter for each fault, with input coming in pieces. */
static char *outcome(struct span batch, size_t piece)
{
    struct rnews_reader reader = {0};
    struct buf all = {0}, article = {0};
    for (enum rnews_status status; (status = rnews_read(&reader, &article)) != RNEWS_END;) {
        if (status == RNEWS_MORE) {
            rnews_reader_add(&reader, span_head(batch, piece));
            batch = span_skip(batch, piece);
        } else if (status == RNEWS_ARTICLE) {
            buf_printf(&all, "[%s]", buf_text(&article));
            buf_truncate(&article, 0);
        } else {
            buf_add_char(&all, "NWL"[status - RNEWS_NO_SIZE]);
        }
    }
    char *text = span_dup(buf_span(&all));
    buf_free(&all);
    buf_free(&article);
    rnews_reader_free(&reader);
    return text;
}

static void assert_outcome(struct span batch, const char *expected)
{
    for (size_t piece = 1; piece <= 4096; piece *= 4) {
        char *found = outcome(batch, piece);
        assert_span(span_of(found), expected);
        free(found);
    }
}

#define BOTH "[a\r\n\r\nb\r\n][c\r\n]"

static const struct {
    const char *batch, *outcome;
} cases[] = {
    {"", ""},
    {"#! rnews 8\na\r\n\r\nb\r\n#! rnews 3\nc\r\n", BOTH},
    {"#! rnews 5\na\n\nb\n#! rnews 2\nc\n", BOTH},
    {"#! rnews 5\r\na\r\n\r\nb\r\n#! rnews 2\r\nc\r\n", BOTH},
    {"#! rnews 8\r\na\r\n\r\nb\r\n#! rnews 3\r\nc\r\n", BOTH},
    {"#! rnews 8\na\n\nb\n#! rnews 3\nc\n", BOTH},
    {"\uFEFF#! rnews 5 host\na\n\nb\n\n#! rnews 2\nc\n\n\n", BOTH},
    {"#! rnews 5\na\n\nb\n#! rnews 2\nc", BOTH},
    {"#! rnews 15\na\n#! rnews 2\nc\n", "[a\r\n#! rnews 2\r\nc\r\n]"},
    {"#! rnews 4\na\r\r\n", "[a\r\r\n]"},
    {"#! rnews 5\na\n\nb\n#! rn", "[a\r\n\r\nb\r\n]N"},
    {"#! rnews 2\nc\n#! rnews 50\na\n", "[c\r\n]W"},
    {"#! rnews 11\na\n\nb\n#! rnews 2\nc\n", "W[c\r\n]"},
    {"#! rnews 2\nc\njunk\n#! rnews 2\nd\n", "[c\r\n]N[d\r\n]"},
    {"#! rnews 262145\na\n#! rnews 2\nc\n", "L[c\r\n]"},
    {"#! rnews -1\n#! rnews 99999999999999999999999\n#! rnews \n", "NNN"},
    {"From: Ada\n", "N"},
};

START_TEST(batches_as_they_are_saved)
{
    assert_outcome(span_of(cases[_i].batch), cases[_i].outcome);
}
END_TEST

START_TEST(a_long_batch_comes_back_around_junk)
{
    struct buf batch = {0}, expected = {0}, article = {0};
    for (int i = 0; i < 60; i++) {
        buf_printf(&article, i % 7 ? "line %d\r\n" : "#! rnews %d\r\n", i);
        rnews_add(&batch, buf_span(&article));
        buf_printf(&expected, "[%s]", buf_text(&article));
        if (i == 0) {
            buf_printf(&batch, "%01000d\n", 0);
            buf_add_char(&expected, 'N');
        }
    }
    assert_outcome(buf_span(&batch), buf_text(&expected));
    buf_free(&batch);
    buf_free(&expected);
    buf_free(&article);
}
END_TEST

UNIT_CASE(rnews)
{
    tcase_add_loop_test(tests, batches_as_they_are_saved, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_long_batch_comes_back_around_junk);
}

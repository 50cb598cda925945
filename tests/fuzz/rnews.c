/* An octet that chooses where the input is cut, and then an rnews batch. */
#include "fuzz.h"

#include "nntp/rnews.h"

#include <inttypes.h>

/* Returns an account of all that was read.  The articles are also written to again. */
static struct buf read_batch(struct span input, size_t step, struct buf *again)
{
    struct rnews_reader reader = {0};
    struct buf account = {0}, article = {0};
    for (enum rnews_status status; (status = rnews_read(&reader, &article)) != RNEWS_END;) {
        if (status == RNEWS_MORE) {
            FUZZ_REQUIRE(!reader.ended);
            rnews_reader_add(&reader, span_head(input, step));
            input = span_skip(input, step);
            continue;
        }
        buf_printf(&account, "%d at %" PRIu64 ": ", status, reader.found);
        buf_add(&account, buf_span(&article));
        if (status == RNEWS_ARTICLE && again)
            rnews_add(again, buf_span(&article));
        buf_truncate(&article, 0);
    }
    rnews_reader_free(&reader);
    buf_free(&article);
    return account;
}

void fuzz_rnews(struct span input)
{
    size_t step = 1 + fuzz_take_octet(&input);
    struct buf written = {0}, rewritten = {0};
    struct buf whole = read_batch(input, SIZE_MAX, &written), cut = read_batch(input, step, NULL);
    FUZZ_REQUIRE(span_equal(buf_span(&whole), buf_span(&cut)));
    buf_free(&whole);
    whole = read_batch(buf_span(&written), SIZE_MAX, &rewritten);
    FUZZ_REQUIRE(span_equal(buf_span(&written), buf_span(&rewritten)));
    buf_free(&whole);
    buf_free(&cut);
    buf_free(&written);
    buf_free(&rewritten);
}

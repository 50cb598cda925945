/* What a peer sends: reply lines, and a block after each 2xx.  The first two octets choose the
 * limit and where the input is cut. */
#include "fuzz.h"

#include "nntp/wire.h"

struct listener {
    struct wire_reader reader;
    size_t limit;
    struct wire_block block; /* has text while one is being read */
    struct buf text;
    struct buf heard; /* an account of all that was read */
};

static void require_round_trip(struct span text)
{
    struct buf sent = {0}, again = {0};
    struct wire_reader reader = {0};
    wire_add_block(&sent, text);
    wire_reader_add(&reader, buf_span(&sent));
    struct wire_block block = {.text = &again, .limit = text.len};
    FUZZ_REQUIRE(wire_read_block(&reader, &block) == WIRE_DONE);
    FUZZ_REQUIRE(span_equal(buf_span(&again), text) && reader.start == sent.len);
    wire_reader_free(&reader);
    buf_free(&sent);
    buf_free(&again);
}

static bool hear_block(struct listener *listener)
{
    enum wire_status status = wire_read_block(&listener->reader, &listener->block);
    FUZZ_REQUIRE(listener->text.len <= listener->limit);
    if (status == WIRE_MORE)
        return false;
    FUZZ_REQUIRE(status == WIRE_DONE || !listener->text.len);
    require_round_trip(buf_span(&listener->text));
    buf_printf(&listener->heard, "block %d %zu ", status, listener->text.len);
    buf_add(&listener->heard, buf_span(&listener->text));
    buf_truncate(&listener->text, 0);
    listener->block.text = NULL;
    return true;
}

static bool hear_line(struct listener *listener)
{
    struct span line;
    struct reply reply = {0};
    enum wire_status status = wire_read_line(&listener->reader, listener->limit, &line);
    if (status == WIRE_MORE)
        return false;
    if (status == WIRE_DONE) {
        FUZZ_REQUIRE(line.len <= listener->limit && !span_has(line, '\n'));
        if (wire_parse_reply(line, &reply))
            FUZZ_REQUIRE(reply.code >= 100 && reply.code <= 599 && line.len >= 3);
        buf_add(&listener->heard, line);
    }
    buf_printf(&listener->heard, "\nline %d %d\n", status, reply.code);
    if (reply.code / 100 == 2)
        listener->block = (struct wire_block){.text = &listener->text, .limit = listener->limit};
    return true;
}

static struct buf hear(struct span input, size_t limit, size_t step)
{
    struct listener listener = {.limit = limit};
    for (; input.len; input = span_skip(input, step)) {
        wire_reader_add(&listener.reader, span_head(input, step));
        while (listener.block.text ? hear_block(&listener) : hear_line(&listener))
            continue;
        FUZZ_REQUIRE(listener.reader.input.len - listener.reader.start <= limit + 2);
    }
    wire_reader_free(&listener.reader);
    buf_free(&listener.text);
    return listener.heard;
}

void fuzz_reply(struct span input)
{
    size_t root = fuzz_take_octet(&input), step = 1 + fuzz_take_octet(&input);
    size_t limit = root * root / 16;
    struct buf whole = hear(input, limit, input.len), cut = hear(input, limit, step);
    FUZZ_REQUIRE(span_equal(buf_span(&whole), buf_span(&cut)));
    buf_free(&whole);
    buf_free(&cut);
}

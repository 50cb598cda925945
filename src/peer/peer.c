#include "peer/peer.h"

#include "base/limits.h"
#include "base/text.h"
#include "net/link.h"

#include <stdarg.h>
#include <stdio.h>

/* A Message-ID takes 43 octets.  A longer line counts as several, which bounds the octets too. */
enum { LISTING_LINE_OCTETS = 128, QUOTED_OCTETS = 200 };

static const struct {
    const char *name;
    int status;
} failures[] = {
    [PEER_NO_FAILURE] = {"complete", EX_OK},
    [PEER_UNREACHABLE] = {"unreachable", EX_TEMPFAIL},
    [PEER_INTERRUPTED] = {"interrupted", EX_TEMPFAIL},
    [PEER_WRONG_KEY] = {"wrong-key", EX_NOPERM},
    [PEER_PROTOCOL_ERROR] = {"protocol-error", EX_PROTOCOL},
};

const char *peer_failure_name(enum peer_failure failure)
{
    return failures[failure].name;
}

bool peer_fail(struct peer *peer, enum peer_failure failure, const char *format, ...)
{
    char text[sizeof peer->error.text];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    peer->failure = failure;
    return error_set(&peer->error, failures[failure].status, "%s", text);
}

/* The node's words are cleaned here, since the error may be stored or printed as JSON. */
static bool fail_quoting(struct peer *peer, enum peer_failure failure, const char *step,
                         const char *cause, int code, struct span words)
{
    struct buf quote = {0};
    if (code)
        buf_printf(&quote, "%d%s", code, words.len ? " " : "");
    text_add_line(&quote, span_head(words, QUOTED_OCTETS));
    peer_fail(peer, failure, "%s: %s \"%s\"", step, cause, buf_text(&quote));
    buf_free(&quote);
    return false;
}

bool peer_unexpected(struct peer *peer, const char *step, const struct reply *reply)
{
    if (reply->code == 400)
        return fail_quoting(peer, PEER_INTERRUPTED, step, "the peer broke off with", 400,
                            reply->text);
    return fail_quoting(peer, PEER_PROTOCOL_ERROR, step, "the peer answered", reply->code,
                        reply->text);
}

static bool fail_link(struct peer *peer, const char *step, enum link_status status,
                      const struct error *cause)
{
    peer->timed_out = status == LINK_TIMED_OUT;
    peer->our_fault = cause->status == EX_UNAVAILABLE;
    bool broke_off = status == LINK_CLOSED || status == LINK_TIMED_OUT;
    return peer_fail(peer, broke_off ? PEER_INTERRUPTED : PEER_PROTOCOL_ERROR, "%s: %s", step,
                     cause->text);
}

void peer_close(struct peer *peer)
{
    if (peer->link && !peer->failure)
        peer_send(peer, "QUIT");
    link_close(peer->link);
    peer->link = NULL;
    carries_free(&peer->carries);
}

void peer_send(struct peer *peer, const char *format, ...)
{
    char *line;
    va_list args;
    va_start(args, format);
    if (vasprintf(&line, format, args) < 0)
        line = NULL;
    va_end(args);
    link_queue(peer->link, span_of(mem_checked(line)));
    link_queue(peer->link, SPAN("\r\n"));
    free(line);
}

void peer_send_block(struct peer *peer, struct span text)
{
    struct buf block = {0};
    wire_add_block(&block, text);
    link_queue(peer->link, buf_span(&block));
    buf_free(&block);
}

void peer_flush(struct peer *peer)
{
    link_flush(peer->link);
}

void peer_give_up_when(struct peer *peer, const atomic_bool *flag)
{
    link_give_up_when(peer->link, flag);
}

bool peer_await(struct peer *peer, int64_t milliseconds)
{
    return link_await(peer->link, (int)milliseconds);
}

int64_t peer_waited(const struct peer *peer)
{
    return link_waited(peer->link);
}

static bool read_line(struct peer *peer, const char *step, struct span *line)
{
    struct error cause;
    enum link_status status = link_read_line(peer->link, LIMIT_REPLY_OCTETS, line, &cause);
    return status == LINK_OK || fail_link(peer, step, status, &cause);
}

bool peer_read_any_reply(struct peer *peer, const char *step, struct reply *reply)
{
    struct span line;
    return read_line(peer, step, &line) &&
           (wire_parse_reply(line, reply) ||
            fail_quoting(peer, PEER_PROTOCOL_ERROR, step, "not an NNTP reply:", 0, line));
}

bool peer_read_reply(struct peer *peer, const char *step, struct reply *reply)
{
    return peer_read_any_reply(peer, step, reply) &&
           (reply->code != 400 || peer_unexpected(peer, step, reply));
}

bool peer_expect(struct peer *peer, const char *step, int code)
{
    struct reply reply;
    return peer_read_any_reply(peer, step, &reply) &&
           (reply.code == code || peer_unexpected(peer, step, &reply));
}

enum peer_read peer_read_block(struct peer *peer, const char *step, size_t limit, struct buf *text)
{
    struct error cause;
    enum link_status status = link_read_block(peer->link, limit, text, &cause);
    if (status == LINK_OK || status == LINK_TOO_LONG)
        return status == LINK_OK ? PEER_READ : PEER_READ_TOO_LARGE;
    fail_link(peer, step, status, &cause);
    return PEER_READ_FAILED;
}

bool peer_read_octets(struct peer *peer, const char *step, size_t len, struct buf *out)
{
    struct error cause;
    enum link_status status = link_read_octets(peer->link, len, out, &cause);
    return status == LINK_OK || fail_link(peer, step, status, &cause);
}

bool peer_upload(struct peer *peer, const char *step, struct span octets, struct reply *reply)
{
    link_queue_bulk(peer->link, octets);
    return peer_read_reply(peer, step, reply);
}

bool peer_keeps_pace(struct peer *peer, const char *step)
{
    int64_t lag =
        link_waited(peer->link) - (int64_t)(link_received(peer->link) * 1000 / LIMIT_PEER_RATE);
    /* Counted from its best moment, so that a quick start buys no time for a trickle. */
    peer->least_lag = lag < peer->least_lag ? lag : peer->least_lag;
    if (lag - peer->least_lag <= peer->timeout * INT64_C(2000))
        return true;
    peer->timed_out = true;
    return peer_fail(peer, PEER_INTERRUPTED, "%s: the answers come at under %d octets a second",
                     step, LIMIT_PEER_RATE);
}

static bool count_listed(struct peer *peer, const char *step, size_t len)
{
    peer->listed_lines += 1 + len / LISTING_LINE_OCTETS;
    return peer->listed_lines <= LIMIT_LISTING_LINES ||
           peer_fail(peer, PEER_PROTOCOL_ERROR,
                     "%s: the listing is longer than %d lines; ask for fewer groups or days", step,
                     LIMIT_LISTING_LINES);
}

enum peer_read peer_read_listing(struct peer *peer, const char *step, struct span *line)
{
    if (!peer_keeps_pace(peer, step) || !read_line(peer, step, line))
        return PEER_READ_FAILED;
    size_t len = line->len;
    if (!wire_unstuff(line))
        return PEER_READ_END;
    return count_listed(peer, step, len) ? PEER_READ : PEER_READ_FAILED;
}

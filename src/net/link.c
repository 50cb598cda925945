#include "net/link.h"

#include "base/clock.h"
#include "base/limits.h"
#include "net/tls.h"
#include "net/transfer.h"
#include "nntp/wire.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

enum { CHUNK_OCTETS = 65536, BULK_OCTETS_PER_TIMEOUT = 262144 };

struct link {
    struct transfer transfer; /* owns the socket */
    int fd;
    SSL *tls;
    int timeout;
    struct wire_reader reader;
    uint64_t received;
    int64_t waited;
    int64_t grace; /* added to the timeout of the next line */
    const atomic_bool *give_up;
    struct buf queue;
    size_t sent;      /* of the queue */
    int send_events;  /* what sending waits for */
    bool cannot_send; /* the other side's last words may still be on their way */
};

static int64_t deadline_of(const struct link *link)
{
    return link->waited + link->timeout * INT64_C(1000);
}

/* Sends the start of pending.  Returns how much went, and notes why if that was nothing. */
static size_t send_some(struct link *link, struct span pending)
{
    pending = span_head(pending, CHUNK_OCTETS);
    ssize_t count = link->tls ? SSL_write(link->tls, pending.data, (int)pending.len)
                              : send(link->fd, pending.data, pending.len, MSG_NOSIGNAL);
    if (count > 0)
        return (size_t)count;
    struct error unreported;
    if (link->tls)
        link->send_events = tls_outcome(link->tls, (int)count, &unreported);
    else
        link->send_events = errno == EAGAIN || errno == EINTR ? POLLOUT : -1;
    link->cannot_send = link->send_events < 0;
    return 0;
}

void link_flush(struct link *link)
{
    link->send_events = 0;
    while (link->sent < link->queue.len && !link->send_events && !link->cannot_send)
        link->sent += send_some(link, span_skip(buf_span(&link->queue), link->sent));
    if (link->cannot_send) {
        link->sent = link->queue.len;
        link->send_events = 0;
    }
    if (link->sent > link->queue.len / 2) {
        buf_consume(&link->queue, link->sent);
        link->sent = 0;
    }
}

void link_queue(struct link *link, struct span octets)
{
    buf_add(&link->queue, octets);
}

/* Waits one slice for events, or for room to send.  False if the deadline has passed. */
static bool await(struct link *link, int events, int64_t began, int64_t deadline,
                  struct error *error)
{
    if (link->give_up && *link->give_up)
        return error_set(error, EX_TEMPFAIL, "its answers are no longer needed");
    if (link->waited >= deadline)
        return error_set(error, EX_TEMPFAIL, "timed out after %d s", link->timeout);
    struct pollfd wanted = {.fd = link->fd, .events = (short)(events | link->send_events)};
    link->waited += transfer_slice_cost(began, poll(&wanted, 1, TRANSFER_SLICE_MS) == 0);
    return true;
}

/* Returns 0 if octets came, the poll events to wait for, or a negative number at the end. */
static int receive_some(struct link *link, struct error *error)
{
    char chunk[CHUNK_OCTETS];
    ssize_t count = link->tls ? SSL_read(link->tls, chunk, sizeof chunk)
                              : recv(link->fd, chunk, sizeof chunk, 0);
    if (count > 0) {
        wire_reader_add(&link->reader, span_make(chunk, (size_t)count));
        link->received += (size_t)count;
        return 0;
    }
    if (!link->tls && count < 0 && (errno == EAGAIN || errno == EINTR))
        return POLLIN;
    int outcome = link->tls ? tls_outcome(link->tls, (int)count, error) : TLS_CLOSED;
    if (!link->tls && count < 0)
        error_system(error, EX_TEMPFAIL, "the connection was lost");
    else if (outcome == TLS_CLOSED)
        error_set(error, EX_TEMPFAIL, "the peer closed the connection");
    return outcome;
}

static enum link_status receive(struct link *link, int64_t deadline, struct error *error)
{
    for (;;) {
        int64_t began = clock_ticks();
        link_flush(link);
        int events = receive_some(link, error);
        if (events < 0)
            transfer_blame_proxy(&link->transfer.proxy, error);
        if (events <= 0)
            return events ? LINK_CLOSED : LINK_OK;
        if (!await(link, events, began, deadline, error))
            return LINK_TIMED_OUT;
    }
}

bool link_await(struct link *link, int milliseconds)
{
    struct error unreported; /* the next read meets the same failure */
    link_flush(link);
    int events = link->reader.start < link->reader.input.len ? 0 : receive_some(link, &unreported);
    for (int64_t end = clock_ticks() + milliseconds; events > 0 && milliseconds > 0;) {
        if (poll(&(struct pollfd){.fd = link->fd, .events = (short)events}, 1, milliseconds) == 0)
            break;
        events = receive_some(link, &unreported);
        milliseconds = (int)(end - clock_ticks());
    }
    return events <= 0;
}

enum link_status link_read_line(struct link *link, size_t limit, struct span *line,
                                struct error *error)
{
    int64_t deadline = deadline_of(link) + link->grace;
    link->grace = 0;
    enum wire_status read;
    while ((read = wire_read_line(&link->reader, limit, line)) == WIRE_MORE) {
        enum link_status status = receive(link, deadline, error);
        if (status != LINK_OK)
            return status;
    }
    if (read == WIRE_DONE)
        return LINK_OK;
    error_set(error, EX_PROTOCOL, "a line is longer than %zu octets", limit);
    return LINK_TOO_LONG;
}

enum link_status link_read_block(struct link *link, size_t limit, struct buf *text,
                                 struct error *error)
{
    int64_t deadline = deadline_of(link);
    uint64_t cutoff = link->received + limit + LIMIT_DISCARDED_OCTETS;
    struct wire_block block = {.text = text, .limit = limit};
    enum wire_status read;
    while ((read = wire_read_block(&link->reader, &block)) == WIRE_MORE) {
        enum link_status status =
            link->received > cutoff ? LINK_ENDLESS : receive(link, deadline, error);
        if (status == LINK_ENDLESS)
            error_set(error, EX_PROTOCOL, "the answer has not ended after %d MiB",
                      LIMIT_DISCARDED_OCTETS >> 20);
        if (status != LINK_OK) {
            buf_truncate(text, text->len - block.added);
            return status;
        }
    }
    if (read == WIRE_DONE)
        return LINK_OK;
    error_set(error, EX_PROTOCOL, "the answer is larger than %zu octets", limit);
    return LINK_TOO_LONG;
}

enum link_status link_read_octets(struct link *link, size_t len, struct buf *out,
                                  struct error *error)
{
    while (len) {
        int64_t deadline = deadline_of(link);
        size_t missing = len < CHUNK_OCTETS ? len : CHUNK_OCTETS;
        len -= missing;
        while ((missing -= wire_read_octets(&link->reader, missing, out))) {
            enum link_status status = receive(link, deadline, error);
            if (status != LINK_OK)
                return status;
        }
    }
    return LINK_OK;
}

void link_queue_bulk(struct link *link, struct span octets)
{
    link_queue(link, octets);
    link->grace += (int64_t)(octets.len / BULK_OCTETS_PER_TIMEOUT) * link->timeout * 1000;
}

void link_give_up_when(struct link *link, const atomic_bool *flag)
{
    link->give_up = flag;
}

int64_t link_waited(const struct link *link)
{
    return link->waited;
}

uint64_t link_received(const struct link *link)
{
    return link->received;
}

static bool connect_socket(struct link *link, const struct endpoint *to, const struct route *route,
                           struct error *error)
{
    if (!transfer_open(&link->transfer, to, route, error) ||
        !transfer_connect(&link->transfer, to, route, error))
        return false;
    curl_socket_t fd = CURL_SOCKET_BAD;
    curl_easy_getinfo(link->transfer.easy, CURLINFO_ACTIVESOCKET, &fd);
    link->fd = fd;
    return fd != CURL_SOCKET_BAD || error_set(error, EX_TEMPFAIL, "the peer closed the connection");
}

static bool start_tls(struct link *link, const char *host, const char *ca_file, struct error *error)
{
    link->tls = tls_new(link->fd, host, ca_file, error);
    for (int64_t deadline = deadline_of(link); link->tls;) {
        int64_t began = clock_ticks();
        int result = SSL_connect(link->tls);
        if (result == 1)
            return true;
        int events = tls_outcome(link->tls, result, error);
        if (events == TLS_CLOSED)
            return error_set(error, EX_TEMPFAIL, "the peer hung up instead of starting TLS");
        if (events == TLS_FAILED || !await(link, events, began, deadline, error))
            break;
    }
    return false;
}

struct link *link_dial(const struct address *address, const struct route *route,
                       struct error *error)
{
    struct route way = *route;
    if (address->kind == ADDRESS_TEST)
        way.proxy = (struct endpoint){0};
    struct link *link = mem_alloc(1, sizeof *link);
    link->timeout = route->timeout;
    if (connect_socket(link, &address->at, &way, error) &&
        (address->kind != ADDRESS_TLS || start_tls(link, address->at.host, route->ca_file, error)))
        return link;
    error_wrap(error, "cannot connect to %s", address_format(address).text);
    link_close(link);
    return NULL;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    link_flush(link);
    SSL_free(link->tls);
    transfer_close(&link->transfer);
    wire_reader_free(&link->reader);
    buf_free(&link->queue);
    free(link);
}

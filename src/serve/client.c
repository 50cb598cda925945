#include "serve/client.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    REPLY_OCTETS = 510, /* RFC 3977 section 3.1 */
    READ_OCTETS = 16384,
    STRANGER_PENDING_OCTETS = 4096, /* in place of CLIENT_PENDING_OCTETS, before the login */
};

void client_free(struct client *client)
{
    catalog_close(&client->catalog);
    wire_reader_free(&client->input);
    buf_free(&client->out);
    reading_key_free(client->reading_key);
    tls_server_close(client->tls);
}

void client_reply(struct client *client, const char *format, ...)
{
    char line[2 * REPLY_OCTETS];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    size_t start = client->out.len, len = REPLY_OCTETS;
    text_add_line(&client->out, span_of(line));
    if (client->out.len - start > len) {
        while ((client->out.data[start + len] & 0xc0) == 0x80)
            len--;
        buf_truncate(&client->out, start + len);
    }
    buf_add(&client->out, SPAN("\r\n"));
}

void client_fail(struct client *client, const struct error *error)
{
    log_failure(client->service->log, error);
    buf_truncate(&client->out, client->reply_start);
    if (client->reply_sent)
        client->done = true;
    else
        client_reply(client, "403 %s", error->text);
}

static int64_t deadline_of(const struct client *client)
{
    int64_t deadline = clock_ticks() + client->service->idle_seconds * 1000;
    return client->login_deadline && client->login_deadline < deadline ? client->login_deadline
                                                                       : deadline;
}

static bool wait_for(int fd, short event, int64_t deadline)
{
    for (int64_t left; (left = deadline - clock_ticks()) > 0;) {
        int ready = poll(&(struct pollfd){fd, event, 0}, 1, left < INT_MAX ? (int)left : INT_MAX);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
    return false;
}

/* The greeting's write does the handshake, so that the deadline of the login covers it. */
bool client_start(struct client *client)
{
    const struct service *service = client->service;
    struct error error;
    /* A connection that says nothing is given no memory for TLS. */
    if (!service->tls || !wait_for(client->in_fd, POLLIN, deadline_of(client)))
        return !service->tls;
    client->tls =
        tls_server_accept(service->tls, client->in_fd, client->out_fd, service->log, &error);
    if (!client->tls)
        log_failure(service->log, &error);
    return client->tls;
}

enum { MOVE_ENDED = -1, MOVE_TIMED_OUT = -2 };

/* TLS may have to read in order to write, and the reverse. */
static ssize_t wait_for_tls(const struct client *client, short awaited, const struct error *cause,
                            int64_t deadline)
{
    if (awaited)
        return wait_for(awaited == POLLIN ? client->in_fd : client->out_fd, awaited, deadline)
                   ? 0
                   : MOVE_TIMED_OUT;
    log_detail(client->service->log, "lost a reader: %s", cause->text);
    return MOVE_ENDED;
}

static ssize_t outcome_of(ssize_t moved)
{
    return moved > 0 ? moved : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : MOVE_ENDED;
}

/* Each of these two returns how many octets it has moved, perhaps 0, or one of the MOVE_ values. */
static ssize_t write_some(const struct client *client, struct span octets, int64_t deadline)
{
    if (client->tls) {
        short awaited;
        struct error cause;
        size_t written = tls_server_write(client->tls, octets, &awaited, &cause);
        return written ? (ssize_t)written : wait_for_tls(client, awaited, &cause, deadline);
    }
    if (!wait_for(client->out_fd, POLLOUT, deadline))
        return MOVE_TIMED_OUT;
    /* After the poll, neither call below blocks.  Setting O_NONBLOCK instead would leave a terminal
     * non-blocking after we have exited. */
    ssize_t written = send(client->out_fd, octets.data, octets.len, MSG_DONTWAIT);
    if (written < 0 && errno == ENOTSOCK)
        written = write(client->out_fd, octets.data, span_head(octets, PIPE_BUF).len);
    return outcome_of(written);
}

static ssize_t read_some(const struct client *client, char *octets, size_t room, int64_t deadline)
{
    if (!client->tls)
        return wait_for(client->in_fd, POLLIN, deadline)
                   ? outcome_of(read(client->in_fd, octets, room))
                   : MOVE_TIMED_OUT;
    if (clock_ticks() >= deadline)
        return MOVE_TIMED_OUT;
    short awaited;
    struct error cause;
    size_t got = tls_server_read(client->tls, octets, room, &awaited, &cause);
    return got ? (ssize_t)got : wait_for_tls(client, awaited, &cause, deadline);
}

bool client_flush(struct client *client)
{
    int64_t deadline = deadline_of(client);
    for (struct span rest = buf_span(&client->out); rest.len && !client->lost;) {
        ssize_t written = write_some(client, rest, deadline);
        if (written == MOVE_TIMED_OUT)
            log_detail(client->service->log, "dropped a reader that had stopped reading");
        client->lost = written < 0;
        rest = span_skip(rest, client->lost ? 0 : (size_t)written);
    }
    client->reply_sent |= client->out.len > client->reply_start;
    client->reply_start = 0;
    client->done |= client->lost;
    buf_truncate(&client->out, 0);
    return !client->lost;
}

static bool read_more(struct client *client, int64_t deadline)
{
    if (!client_flush(client))
        return false;
    char octets[READ_OCTETS];
    ssize_t got = read_some(client, octets, sizeof octets, deadline);
    if (got > 0)
        wire_reader_add(&client->input, span_make(octets, (size_t)got));
    /* With no reply, as RFC 3977 section 3.1 asks. */
    if (got == MOVE_TIMED_OUT)
        log_detail(client->service->log, "dropped an idle reader");
    client->done |= got < 0;
    return !client->done;
}

enum wire_status client_read_command(struct client *client, struct span *line)
{
    size_t most = client->login_deadline ? STRANGER_PENDING_OCTETS : CLIENT_PENDING_OCTETS;
    if (client->out.len > most && !client_flush(client))
        return WIRE_MORE;
    int64_t deadline = deadline_of(client);
    enum wire_status status;
    do
        status = wire_read_line(&client->input, LIMIT_COMMAND_OCTETS, line);
    while (status == WIRE_MORE && read_more(client, deadline));
    client->reply_start = client->out.len;
    client->reply_sent = false;
    return status;
}

enum wire_status client_read_block(struct client *client, size_t limit, struct buf *text)
{
    struct wire_block block = {.text = text, .limit = limit};
    int64_t deadline = deadline_of(client);
    enum wire_status status;
    do
        status = wire_read_block(&client->input, &block);
    while (status == WIRE_MORE && read_more(client, deadline));
    client->reply_start = client->out.len;
    client->reply_sent = false;
    return status;
}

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
};

void client_free(struct client *client)
{
    catalog_close(&client->catalog);
    wire_reader_free(&client->input);
    buf_free(&client->out);
    reading_key_free(client->reading_key);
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

/* Never blocks once poll has spoken.  O_NONBLOCK would stay on a terminal after we have gone. */
static ssize_t write_some(int fd, struct span octets)
{
    ssize_t written = send(fd, octets.data, octets.len, MSG_DONTWAIT);
    return written < 0 && errno == ENOTSOCK
               ? write(fd, octets.data, span_head(octets, PIPE_BUF).len)
               : written;
}

bool client_flush(struct client *client)
{
    int64_t deadline = deadline_of(client);
    for (struct span rest = buf_span(&client->out); rest.len && !client->lost;) {
        if (!wait_for(client->out_fd, POLLOUT, deadline)) {
            log_detail(client->service->log, "dropped a reader that had stopped reading");
            client->lost = true;
            break;
        }
        ssize_t written = write_some(client->out_fd, rest);
        if (written >= 0)
            rest = span_skip(rest, (size_t)written);
        else
            client->lost = errno != EAGAIN && errno != EINTR;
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
    if (!wait_for(client->in_fd, POLLIN, deadline)) {
        /* With no reply, as RFC 3977 section 3.1 asks. */
        log_detail(client->service->log, "dropped an idle reader");
        client->done = true;
        return false;
    }
    char octets[READ_OCTETS];
    ssize_t got = read(client->in_fd, octets, sizeof octets);
    if (got > 0)
        wire_reader_add(&client->input, span_make(octets, (size_t)got));
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        client->done = true;
    return !client->done;
}

enum wire_status client_read_command(struct client *client, struct span *line)
{
    if (client->out.len > CLIENT_PENDING_OCTETS && !client_flush(client))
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

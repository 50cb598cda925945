/* A connection to a node, for one thread.  What is queued goes out while we wait to read, so
 * neither side can be left waiting for the other, however many commands are pipelined.  SIGPIPE
 * must be ignored. */
#ifndef UNSEEN_NET_LINK_H
#define UNSEEN_NET_LINK_H

#include "base/buf.h"
#include "nntp/address.h"

#include <stdatomic.h>

struct link;

enum link_status {
    LINK_OK,
    LINK_CLOSED, /* the error has the status EX_UNAVAILABLE if it was the proxy that went */
    LINK_TIMED_OUT,
    LINK_TOO_LONG, /* a line; or a block, which was then read to its end and dropped */
    LINK_ENDLESS,  /* a block that went on for LIMIT_DISCARDED_OCTETS past its limit */
};

/* Connects by route, but directly to a test: address, and checks a tls: address's certificate.
 * Fails with EX_UNAVAILABLE if the proxy does not answer, and with EX_CONFIG for a bad route. */
MUST_CHECK struct link *link_dial(const struct address *address, const struct route *route,
                                  struct error *error);

/* Sends what will go without waiting, and hangs up.  Takes NULL. */
void link_close(struct link *link);

void link_queue(struct link *link, struct span octets);

/* Sends what will go without waiting.  Call it before long work, to keep the other side busy. */
void link_flush(struct link *link);

/* Waits at most so long for something to read, or for the end.  False if neither has come. */
bool link_await(struct link *link, int milliseconds);

/* Each of these has the route's timeout for all of what it reads, so a trickle cannot keep it
 * going.  All but LINK_OK put the cause in error. */

/* The next line, without its CRLF, valid until the next read. */
MUST_CHECK enum link_status link_read_line(struct link *link, size_t limit, struct span *line,
                                           struct error *error);

/* Adds to text a block of at most limit octets, unstuffed.  After a failure it has added nothing.
 */
MUST_CHECK enum link_status link_read_block(struct link *link, size_t limit, struct buf *text,
                                            struct error *error);

/* Adds exactly len octets to out.  Here the timeout is for each 64 KiB. */
MUST_CHECK enum link_status link_read_octets(struct link *link, size_t len, struct buf *out,
                                             struct error *error);

/* Queues octets that may take long to send: the next line may take a further timeout for each
 * 256 KiB.  We cannot see how far they have come, since the proxy takes them in at once. */
void link_queue_bulk(struct link *link, struct span octets);

/* From now on a read times out at once if it has to wait while *flag is true.  Another thread may
 * set that. */
void link_give_up_when(struct link *link, const atomic_bool *flag);

/* The milliseconds that reads have waited so far. */
int64_t link_waited(const struct link *link);

/* The octets that have come so far. */
uint64_t link_received(const struct link *link);

#endif

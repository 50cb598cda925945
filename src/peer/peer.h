/* A conversation with a node, for one thread.  Commands are queued and go out while we wait for
 * replies, so any number may be pipelined.  A call that fails sets failure and error; the
 * conversation is then over, and peer_close is all that is left.  The argument step names the
 * command under way, such as "NEWNEWS", for that error's text. */
#ifndef UNSEEN_PEER_PEER_H
#define UNSEEN_PEER_PEER_H

#include "config/config.h"
#include "nntp/wire.h"
#include "peer/carries.h"

#include <stdatomic.h>

enum peer_failure {
    PEER_NO_FAILURE,
    PEER_UNREACHABLE,    /* EX_TEMPFAIL: it never greeted us.  EX_CONFIG if its name is mistyped */
    PEER_INTERRUPTED,    /* EX_TEMPFAIL: it hung up, fell silent or said 400 */
    PEER_WRONG_KEY,      /* EX_NOPERM */
    PEER_PROTOCOL_ERROR, /* EX_PROTOCOL */
};

enum { PEER_UNSTATED = -2 };

/* What CAPABILITIES said.  A node without that command states no number, and is taken to accept
 * POST if it greeted with 200. */
struct peer_offer {
    int min_pow;
    int min_ripe; /* may be CONFIG_UNRIPE */
    int max_size;
    int manifests;        /* Group IDs in one XUN-MANIFESTS; 0 if it lacks the command */
    int max_blob;         /* octets; 0 if it carries no files */
    bool encrypted_blobs; /* it says that it keeps those too; needs learn_carries */
    int daily_blobs;      /* octets of files that it takes from a key in a day, or 0; the same */
    bool post;
    bool streaming;
    bool sealedbox2;
};

struct peer_options {
    const struct key_pair *node_key; /* to prove, except to a listed node; may be NULL */
    bool learn_carries;
};

struct peer {
    int64_t date;       /* its clock when we opened */
    int64_t round_trip; /* milliseconds, as measured then */
    struct peer_offer offer;
    struct carries carries;
    bool authenticated;

    enum peer_failure failure;
    bool timed_out;     /* the failure was silence, which another try is unlikely to mend */
    bool our_fault;     /* it was our proxy or settings, and says nothing about the node */
    struct error error; /* the step and the cause, without the peer's name */

    struct link *link;
    int64_t dated_at; /* ticks, when date was read */
    bool resuming;
    int timeout;
    uint64_t listed_lines; /* on this connection */
    int64_t least_lag;     /* for peer_keeps_pace */
};

/* Connects, checks the node's key before anything else is said, and learns the rest in one round
 * trip.  Call peer_close after a failure too. */
MUST_CHECK bool peer_open(struct peer *peer, const struct config_peer *node,
                          const struct peer_options *options);

/* For a connection that has lain idle: asks for the node's time, and sets date to a guess at it, so
 * that more commands can follow at once.  Call peer_finish_resuming before any other read.  That
 * reads the true time, and does nothing on a new connection. */
void peer_resume(struct peer *peer);
MUST_CHECK bool peer_finish_resuming(struct peer *peer);

/* As link_await. */
bool peer_await(struct peer *peer, int64_t milliseconds);

/* Says QUIT without waiting for the answer.  All but carries stays readable. */
void peer_close(struct peer *peer);

/* Queues a line, to which CRLF is added. */
void peer_send(struct peer *peer, const char *format, ...) PRINTF_LIKE(2);

/* Queues the lines of text as a block, with stuffing and the closing dot. */
void peer_send_block(struct peer *peer, struct span text);

/* Sends what will go without waiting.  Call it before long work, to keep the node busy. */
void peer_flush(struct peer *peer);

/* As link_give_up_when and link_waited. */
void peer_give_up_when(struct peer *peer, const atomic_bool *flag);
int64_t peer_waited(const struct peer *peer);

/* The next reply, valid until the next read.  A 400 means that the node is hanging up, and is a
 * failure. */
MUST_CHECK bool peer_read_reply(struct peer *peer, const char *step, struct reply *reply);

/* The same, but 400 is a reply like any other, as it is to XUN-MANIFESTS. */
MUST_CHECK bool peer_read_any_reply(struct peer *peer, const char *step, struct reply *reply);

/* Reads a reply, and fails unless it has this code. */
MUST_CHECK bool peer_expect(struct peer *peer, const char *step, int code);

enum peer_read {
    PEER_READ,
    PEER_READ_TOO_LARGE, /* the block was passed over, and the conversation goes on */
    PEER_READ_END,       /* the listing is complete */
    PEER_READ_FAILED,
};

/* Adds to text a block of at most limit octets, unstuffed and with CRLF. */
enum peer_read peer_read_block(struct peer *peer, const char *step, size_t limit, struct buf *text);

/* Adds exactly len octets to out, as they come. */
MUST_CHECK bool peer_read_octets(struct peer *peer, const char *step, size_t len, struct buf *out);

/* Sends octets as they are, and reads the reply to them, allowing for a slow line. */
MUST_CHECK bool peer_upload(struct peer *peer, const char *step, struct span octets,
                            struct reply *reply);

/* Fails if the peer has fallen two time-outs behind LIMIT_PEER_RATE.  Call it after each of many
 * answers: otherwise a peer could stall us by sending each just before its time-out. */
MUST_CHECK bool peer_keeps_pace(struct peer *peer, const char *step);

/* The next line of a block of any size, valid until the next read.  The block must keep pace, and
 * all on one connection stay within LIMIT_LISTING_LINES. */
MUST_CHECK enum peer_read peer_read_listing(struct peer *peer, const char *step, struct span *line);

/* End the conversation for the caller's own reason, or for a reply that makes no sense.  Both
 * return false. */
bool peer_fail(struct peer *peer, enum peer_failure failure, const char *format, ...)
    PRINTF_LIKE(3);
bool peer_unexpected(struct peer *peer, const char *step, const struct reply *reply);

/* "unreachable", "interrupted", "wrong-key" or "protocol-error"; "complete" for no failure. */
const char *peer_failure_name(enum peer_failure failure);

#endif

/* One newsreader's connection.  Replies are gathered in `out`, and are sent only between spool
 * sessions, so that a reader which stops reading holds up nobody. */
#ifndef UNSEEN_SERVE_CLIENT_H
#define UNSEEN_SERVE_CLIENT_H

#include "catalog/catalog.h"
#include "crypto/hash.h"
#include "net/tls_server.h"
#include "nntp/wire.h"
#include "serve/places.h"
#include "serve/visitor.h"

/* Past this much in `out`, it is time to send. */
enum { CLIENT_PENDING_OCTETS = 1 << 20 };

/* What all connections share.  It does not change while they last. */
struct service {
    const struct config *config;
    const struct log *log;
    struct style style;
    int64_t idle_seconds; /* for a command or a post to come, and for a reply to be taken */
    bool wants_tls;
    char *commands; /* from local_post_list_commands */

    /* The listener sets these. */
    struct tls_server *tls;
    bool has_password; /* from reader_password_file */
    struct hash password;
};

/* Set the fields up to visitor, and zero the rest.  For a pipe, the first three are enough. */
struct client {
    const struct service *service;
    int in_fd, out_fd;
    struct place place;
    struct visitor visitor;

    struct tls_stream *tls;
    struct wire_reader input;
    struct buf out;
    size_t reply_start; /* in out */
    bool reply_sent;    /* in part */
    bool done;          /* hang up once out is sent */
    bool lost;          /* nothing more can be sent */

    bool named, admitted;            /* AUTHINFO USER was given; AUTHINFO PASS was right */
    struct reading_key *reading_key; /* once the login has unlocked it */
    int wrong_passwords;
    bool was_advised;       /* of the setting "readers" */
    int64_t login_deadline; /* in ticks, while a password is owed; else 0 */

    struct catalog catalog; /* serve/lookup.c fills it in */

    struct group_id group; /* the selected one, or "" */
    uint32_t current;      /* the current article's number, or 0 */
};

void client_free(struct client *client);

/* Begins TLS, if the service has it.  False if the reader stays silent or goes. */
MUST_CHECK bool client_start(struct client *client);

/* Adds one clean line, such as "211 %u ...".  A line of a block must not start with a dot. */
void client_reply(struct client *client, const char *format, ...) PRINTF_LIKE(2);

/* Replaces the reply that has been begun with a 403, and logs the error.  If some of it has gone
 * already, it hangs up instead. */
void client_fail(struct client *client, const struct error *error);

/* Sends what has been added.  Never call this or those below in a spool session.  False if the
 * reader has gone or does not take it. */
bool client_flush(struct client *client);

/* Each of these flushes before it waits.  WIRE_MORE means that no more will come; `done` is set. */

/* Starts a new reply.  *line lasts until the next read. */
MUST_CHECK enum wire_status client_read_command(struct client *client, struct span *line);

/* Adds a dot block of at most limit octets to text, in lines with CRLF. */
MUST_CHECK enum wire_status client_read_block(struct client *client, size_t limit,
                                              struct buf *text);

#endif

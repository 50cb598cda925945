/* The server's side of TLS 1.2 and later, for newsreaders.  SIGPIPE must be ignored. */
#ifndef UNSEEN_NET_TLS_SERVER_H
#define UNSEEN_NET_TLS_SERVER_H

#include "base/log.h"
#include "base/span.h"

struct tls_server; /* any number of threads may share it */
struct tls_stream; /* one connection, for one thread */

/* Takes the paths of two PEM files, which must outlast it.  Fails with EX_CONFIG. */
MUST_CHECK struct tls_server *tls_server_new(const char *certificate, const char *key,
                                             struct error *error);
void tls_server_free(struct tls_server *server); /* takes NULL */

/* Makes the descriptors non-blocking, and readies a handshake, which the first read or write does.
 * The files are read anew, so a renewed certificate is used at once.  If they are unusable, as in
 * the middle of a renewal, that is logged and the last good ones serve. */
MUST_CHECK struct tls_stream *tls_server_accept(struct tls_server *server, int in_fd, int out_fd,
                                                const struct log *log, struct error *error);

/* Each returns how many octets it has moved.  With 0, *awaited is POLLIN or POLLOUT, after which
 * the call is to be repeated; or it is 0 because the connection is over, with the cause in error.
 */
size_t tls_server_read(struct tls_stream *stream, void *octets, size_t room, short *awaited,
                       struct error *error);
size_t tls_server_write(struct tls_stream *stream, struct span octets, short *awaited,
                        struct error *error);

/* Says goodbye if that needs no waiting.  The descriptors stay open.  Takes NULL. */
void tls_server_close(struct tls_stream *stream);

#endif

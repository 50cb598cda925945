/* TLS on a socket that does not block. */
#ifndef UNSEEN_NET_TLS_H
#define UNSEEN_NET_TLS_H

#include "base/error.h"

#include <openssl/ssl.h>

/* A client that will accept only a certificate for host, from the authorities in ca_file or, if
 * that is NULL, the system's.  Release it with SSL_free. */
MUST_CHECK SSL *tls_new(int fd, const char *host, const char *ca_file, struct error *error);

/* Sets what clients and servers share, such as version 1.2 at least. */
MUST_CHECK bool tls_configure(SSL *tls);

/* Why OpenSSL's last call on this thread failed.  Empties its queue of errors. */
const char *tls_take_reason(void);

enum { TLS_CLOSED = -1, TLS_FAILED = -2 };

/* For a call on tls that returned a result below 1: the poll events after which to repeat it, or
 * TLS_CLOSED, or TLS_FAILED with the cause in error. */
int tls_outcome(const SSL *tls, int result, struct error *error);

#endif

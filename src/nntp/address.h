/* Where a node is (UN-RFC 0064), and the way to it. */
#ifndef UNSEEN_NNTP_ADDRESS_H
#define UNSEEN_NNTP_ADDRESS_H

#include "base/error.h"
#include "base/span.h"

/* A host is a name in lower-case ASCII, an IPv4 address, or an IPv6 address without brackets.
 * A proxy's may also be the path of a Unix socket, which starts with "/" and has no port. */
struct endpoint {
    char host[254];
    uint16_t port;
};

enum address_kind { ADDRESS_ONION, ADDRESS_TLS, ADDRESS_TEST };

struct address {
    enum address_kind kind;
    struct endpoint at;
};

struct address_text {
    char text[272];
};

/* How to get anywhere. */
struct route {
    struct endpoint proxy; /* SOCKS5; direct if the host is empty */
    const char *ca_file;   /* NULL for the system's authorities */
    int timeout;           /* seconds for connecting, for each line and for each block */
};

/* Failures have the status EX_CONFIG and say what is wrong with the text. */

/* "onion:X.onion[:port]" or the same without prefix, "tls:HOST[:port]", "test:HOST:PORT". */
MUST_CHECK bool address_parse(struct span text, struct address *address, struct error *error);

/* "HOST:PORT", with an IPv6 address in brackets.  The port is required if default_port is 0. */
MUST_CHECK bool address_parse_endpoint(struct span text, uint16_t default_port,
                                       struct endpoint *endpoint, struct error *error);

/* "socks5h://HOST[:port]", "unix:/PATH", or "none". */
MUST_CHECK bool address_parse_proxy(struct span text, struct endpoint *proxy, struct error *error);

bool address_is_socket(const struct endpoint *proxy);

bool address_equal(const struct address *a, const struct address *b);

/* One spelling for each address, with its prefix and port. */
struct address_text address_format(const struct address *address);
struct address_text address_format_endpoint(const struct endpoint *endpoint);

/* Whether a name is Tor's to resolve, and must never be shown to DNS (RFC 7686). */
bool address_is_onion(const struct endpoint *endpoint);

enum { ADDRESS_MAILBOX_MAX = 254 };

/* Whether text is a mail address in ASCII that is safe between "<" and ">". */
bool address_is_mailbox(struct span text);

#endif

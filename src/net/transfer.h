/* What dialling and fetching share: a libcurl handle that goes only by our route, and time-outs. */
#ifndef UNSEEN_NET_TRANSFER_H
#define UNSEEN_NET_TRANSFER_H

#include "nntp/address.h"

#include <curl/curl.h>

/* A wait is made of short slices.  A slice that times out counts in full whatever the clock says,
 * so a clock that stands still cannot make us wait for ever. */
enum { TRANSFER_SLICE_MS = 100 };

/* The milliseconds to count for a slice that began at the given ticks. */
int64_t transfer_slice_cost(int64_t began, bool ran_out);

struct transfer {
    CURL *easy;
    CURLM *multi;
    CURLcode result;
    char detail[CURL_ERROR_SIZE];
    struct endpoint proxy;
};

/* Readies a zeroed transfer to reach to.  It goes by route whatever the environment says, on a Tor
 * circuit of its own.  An onion name that is mistyped, or has no proxy, is refused.  Close it even
 * after a failure. */
MUST_CHECK bool transfer_open(struct transfer *transfer, const struct endpoint *to,
                              const struct route *route, struct error *error);

/* Runs it for at most the route's timeout.  The error gives only the cause.  Its status is
 * EX_UNAVAILABLE if no SOCKS proxy answered, else EX_TEMPFAIL. */
MUST_CHECK bool transfer_run(struct transfer *transfer, const struct route *route,
                             struct error *error);

/* The same for a bare connection to `to`, after transfer_open.  libcurl keeps the socket. */
MUST_CHECK bool transfer_connect(struct transfer *transfer, const struct endpoint *to,
                                 const struct route *route, struct error *error);

/* The end of a connection looks the same whether the peer hung up or the proxy died.  If there is a
 * proxy and it is gone, this says so in error, with EX_UNAVAILABLE, and returns true. */
bool transfer_blame_proxy(const struct endpoint *proxy, struct error *error);

void transfer_close(struct transfer *transfer);

#endif

/* A small document from the web. */
#ifndef UNSEEN_NET_FETCH_H
#define UNSEEN_NET_FETCH_H

#include "base/buf.h"
#include "nntp/address.h"

/* Puts in body what an http: or https: URL holds, if that is at most limit octets and comes by
 * route within its timeout.  The request names no program.  A few redirects are followed, to
 * https: or within a host, and never from https: to http:. */
MUST_CHECK bool fetch_url(const char *url, const struct route *route, size_t limit,
                          struct buf *body, struct error *error);

#endif

/* What is particular to Tor as a SOCKS proxy. */
#ifndef UNSEEN_NET_TOR_H
#define UNSEEN_NET_TOR_H

#include "nntp/address.h"

/* Whether the host is an onion service's name whose checksum or version is wrong. */
bool tor_name_is_mistyped(const struct endpoint *endpoint);

/* What a reply code of Tor's own means, said of the onion service; NULL for any other code.  Tor
 * gives these on a SocksPort with the flag ExtendedErrors. */
const char *tor_explain_reply(uint64_t code);

#endif

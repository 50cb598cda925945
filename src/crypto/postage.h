/* Proof-of-work stamps (UN-RFC 0006). */
#ifndef UNSEEN_CRYPTO_POSTAGE_H
#define UNSEEN_CRYPTO_POSTAGE_H

#include "base/buf.h"
#include "crypto/hash.h"

enum { POSTAGE_UNSOUND = -1 };

/* The bits that a Proof-Of-Work value claims, or POSTAGE_UNSOUND if it is malformed or lacks them.
 * digest is the hash of the article's canonical form. */
int postage_worth(struct span stamp, const struct hash *digest) MUST_CHECK;

/* Adds a Proof-Of-Work value worth bits, from 0 to 64, after some 2^bits hashes on all cores.  Its
 * nonce is the lowest that will do, as the official client's is, so it tells nothing about this
 * machine or this program. */
void postage_mint(struct buf *out, const struct hash *digest, int bits);

#endif

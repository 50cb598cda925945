/* Proof-of-work stamps (UN-RFC 0006). */
#ifndef UNSEEN_CRYPTO_POSTAGE_H
#define UNSEEN_CRYPTO_POSTAGE_H

#include "base/buf.h"
#include "crypto/hash.h"

enum { POSTAGE_UNSOUND = -1 };

/* The bits that a Proof-Of-Work value claims, or POSTAGE_UNSOUND if it is malformed or lacks them.
 * digest is the hash of the article's canonical form. */
int postage_worth(struct span stamp, const struct hash *digest);

#endif

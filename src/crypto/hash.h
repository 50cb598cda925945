/* SHA-256. */
#ifndef UNSEEN_CRYPTO_HASH_H
#define UNSEEN_CRYPTO_HASH_H

#include "base/span.h"

enum { HASH_SIZE = 32 };

struct hash {
    uint8_t octets[HASH_SIZE];
};

struct hash hash_of(struct span data);

/* The hash of label, a zero octet, first and second (UN-RFC 0003). */
struct hash hash_labelled(const char *label, struct span first, struct span second);

#endif

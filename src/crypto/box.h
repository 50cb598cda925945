/* Encryption as UN-RFC 0003 section 4 has it: sealed boxes to Ed25519 keys, and XChaCha20-Poly1305
 * with the nonce in front.  A call that fails has added nothing.  Call sodium_init first. */
#ifndef UNSEEN_CRYPTO_BOX_H
#define UNSEEN_CRYPTO_BOX_H

#include "crypto/key.h"

enum { BOX_OVERHEAD = 48, CIPHER_KEY_SIZE = 32, CIPHER_NONCE_SIZE = 24, CIPHER_OVERHEAD = 40 };

/* The X25519 form of a key pair.  It can sign, so it is as secret as the pair. */
struct box_key {
    uint8_t public[32], secret[32];
};

struct cipher_key {
    uint8_t octets[CIPHER_KEY_SIZE];
};

void box_key_of(struct box_key *key, const struct key_pair *pair);

/* False if reader is not a valid public key. */
MUST_CHECK bool box_seal(struct buf *out, struct span message, const struct key *reader);
MUST_CHECK bool box_open(struct buf *out, struct span box, const struct box_key *key);

/* Opens a box that holds exactly len octets, such as a key, leaving no copy on the heap. */
MUST_CHECK bool box_open_exactly(void *out, size_t len, struct span box, const struct box_key *key);

/* context is authenticated, but not part of the result. */
void box_encrypt(struct buf *out, struct span message, struct span context,
                 const struct cipher_key *key);
MUST_CHECK bool box_decrypt(struct buf *out, struct span encrypted, struct span context,
                            const struct cipher_key *key);

#endif

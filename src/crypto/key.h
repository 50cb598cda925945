/* Ed25519 keys and signatures as UN-RFC 0003 uses them.  Call sodium_init first. */
#ifndef UNSEEN_CRYPTO_KEY_H
#define UNSEEN_CRYPTO_KEY_H

#include "base/buf.h"

enum { KEY_SIZE = 32, KEY_SEED_SIZE = 32, SIGNATURE_SIZE = 64, FINGERPRINT_LENGTH = 16 };

struct key {
    uint8_t octets[KEY_SIZE];
};

struct key_pair {
    struct key public;
    uint8_t secret[64]; /* starts with the seed */
};

struct signature {
    uint8_t octets[SIGNATURE_SIZE];
};

struct key_text {
    char text[61];
};

struct fingerprint {
    char text[FINGERPRINT_LENGTH + 1];
};

/* "ed25519:" and base32, with or without white space around it. */
bool key_parse(struct span text, struct key *key) MUST_CHECK;
struct key_text key_format(const struct key *key);
struct fingerprint key_fingerprint(const struct key *key);
bool key_equal(const struct key *a, const struct key *b);

void key_pair_generate(struct key_pair *pair);
void key_pair_from_seed(struct key_pair *pair, const uint8_t seed[KEY_SEED_SIZE]);
void key_pair_wipe(struct key_pair *pair);

/* Over purpose, a zero octet and message.  Verification is as strict as the nodes'. */
struct signature key_sign(const struct key_pair *pair, const char *purpose, struct span message);
bool key_verify(const struct key *key, const char *purpose, struct span message,
                const struct signature *signature) MUST_CHECK;

/* "ed25519:" and base64url. */
bool key_parse_signature(struct span text, struct signature *signature) MUST_CHECK;
void key_add_signature(struct buf *out, const struct signature *signature);

#endif

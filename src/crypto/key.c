#include "crypto/key.h"

#include "base/encoding.h"
#include "base/text.h"
#include "crypto/hash.h"

#include <sodium.h>
#include <string.h>

#define PREFIX "ed25519:"

bool key_parse(struct span text, struct key *key)
{
    text = text_trim(text);
    return span_eat(&text, PREFIX) && encoding_from_base32(text, key->octets, KEY_SIZE);
}

struct key_text key_format(const struct key *key)
{
    struct key_text out = {PREFIX};
    encoding_to_base32(key->octets, KEY_SIZE, out.text + strlen(PREFIX));
    return out;
}

struct fingerprint key_fingerprint(const struct key *key)
{
    struct hash hash = hash_labelled("UNSEENET-FP-1", span_make(key->octets, KEY_SIZE), SPAN(""));
    struct fingerprint out;
    encoding_to_base32(hash.octets, FINGERPRINT_LENGTH * 5 / 8, out.text);
    return out;
}

bool key_equal(const struct key *a, const struct key *b)
{
    return memcmp(a->octets, b->octets, KEY_SIZE) == 0;
}

void key_pair_generate(struct key_pair *pair)
{
    crypto_sign_keypair(pair->public.octets, pair->secret);
}

void key_pair_from_seed(struct key_pair *pair, const uint8_t seed[KEY_SEED_SIZE])
{
    crypto_sign_seed_keypair(pair->public.octets, pair->secret, seed);
}

void key_pair_wipe(struct key_pair *pair)
{
    sodium_memzero(pair, sizeof *pair);
}

static struct buf with_purpose(const char *purpose, struct span message)
{
    struct buf whole = {0};
    buf_add(&whole, span_make(purpose, strlen(purpose) + 1));
    buf_add(&whole, message);
    return whole;
}

struct signature key_sign(const struct key_pair *pair, const char *purpose, struct span message)
{
    struct buf whole = with_purpose(purpose, message);
    struct signature signature;
    crypto_sign_detached(signature.octets, NULL, (uint8_t *)whole.data, whole.len, pair->secret);
    buf_free(&whole);
    return signature;
}

bool key_verify(const struct key *key, const char *purpose, struct span message,
                const struct signature *signature)
{
    struct buf whole = with_purpose(purpose, message);
    int result = crypto_sign_verify_detached(signature->octets, (uint8_t *)whole.data, whole.len,
                                             key->octets);
    buf_free(&whole);
    return result == 0;
}

bool key_parse_signature(struct span text, struct signature *signature)
{
    size_t len;
    text = text_trim(text);
    return span_eat(&text, PREFIX) &&
           encoding_from_base64(text, signature->octets, SIGNATURE_SIZE, &len) &&
           len == SIGNATURE_SIZE;
}

void key_add_signature(struct buf *out, const struct signature *signature)
{
    buf_add_text(out, PREFIX);
    encoding_add_base64(out, signature->octets, SIGNATURE_SIZE);
}

#include "crypto/box.h"

#include <sodium.h>

static const uint8_t *octets_of(struct span span)
{
    return (const uint8_t *)span.data;
}

static uint8_t *extend(struct buf *out, size_t len)
{
    return (uint8_t *)buf_extend(out, len);
}

/* Takes back what was added after the first `before` octets, unless all went well. */
static bool keep_if(bool done, struct buf *out, size_t before)
{
    if (!done)
        buf_truncate(out, before);
    return done;
}

void box_key_of(struct box_key *key, const struct key_pair *pair)
{
    crypto_sign_ed25519_sk_to_curve25519(key->secret, pair->secret);
    crypto_scalarmult_base(key->public, key->secret);
}

bool box_seal(struct buf *out, struct span message, const struct key *reader)
{
    uint8_t curve[crypto_box_PUBLICKEYBYTES];
    size_t before = out->len;
    return keep_if(crypto_sign_ed25519_pk_to_curve25519(curve, reader->octets) == 0 &&
                       crypto_box_seal(extend(out, message.len + BOX_OVERHEAD), octets_of(message),
                                       message.len, curve) == 0,
                   out, before);
}

bool box_open_exactly(void *out, size_t len, struct span box, const struct box_key *key)
{
    return box.len == len + BOX_OVERHEAD &&
           crypto_box_seal_open(out, octets_of(box), box.len, key->public, key->secret) == 0;
}

bool box_open(struct buf *out, struct span box, const struct box_key *key)
{
    size_t before = out->len, len = box.len - BOX_OVERHEAD;
    return keep_if(box.len >= BOX_OVERHEAD && box_open_exactly(extend(out, len), len, box, key),
                   out, before);
}

void box_encrypt(struct buf *out, struct span message, struct span context,
                 const struct cipher_key *key)
{
    uint8_t *nonce = extend(out, message.len + CIPHER_OVERHEAD);
    randombytes_buf(nonce, CIPHER_NONCE_SIZE);
    crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + CIPHER_NONCE_SIZE, NULL, octets_of(message),
                                               message.len, octets_of(context), context.len, NULL,
                                               nonce, key->octets);
}

bool box_decrypt(struct buf *out, struct span encrypted, struct span context,
                 const struct cipher_key *key)
{
    size_t before = out->len;
    struct span rest = span_skip(encrypted, CIPHER_NONCE_SIZE);
    return keep_if(encrypted.len >= CIPHER_OVERHEAD &&
                       crypto_aead_xchacha20poly1305_ietf_decrypt(
                           extend(out, encrypted.len - CIPHER_OVERHEAD), NULL, NULL,
                           octets_of(rest), rest.len, octets_of(context), context.len,
                           octets_of(encrypted), key->octets) == 0,
                   out, before);
}

#include "crypto/postage.h"

#include "base/encoding.h"
#include "base/text.h"

#define LABEL "UNSEENET-POW-1"
enum { NONCE_MAX = 32 };

static int zero_bits(const struct hash *hash)
{
    for (int i = 0; i < HASH_SIZE; i++)
        if (hash->octets[i])
            return 8 * i + __builtin_clz(hash->octets[i]) - 24;
    return 8 * HASH_SIZE;
}

int postage_worth(struct span stamp, const struct hash *digest)
{
    struct span bits;
    if (!span_eat(&stamp, "sha256;") || !span_next_field(&stamp, ';', &bits))
        return POSTAGE_UNSOUND;
    struct span claim = text_trim(bits), nonce_text = text_trim(stamp);
    bool space_before_semicolon = claim.data + claim.len != bits.data + bits.len;
    uint64_t claimed;
    uint8_t nonce[NONCE_MAX];
    size_t len;
    if (space_before_semicolon || !span_eat(&claim, "bits=") ||
        !span_to_number(claim, UINT64_C(8) * HASH_SIZE, &claimed) ||
        !span_eat(&nonce_text, "nonce=") || !span_only(nonce_text, BASE64_ALPHABET) ||
        !encoding_from_base64(nonce_text, nonce, sizeof nonce, &len) || !len)
        return POSTAGE_UNSOUND;
    struct hash work =
        hash_labelled(LABEL, span_make(digest->octets, HASH_SIZE), span_make(nonce, len));
    return zero_bits(&work) >= (int)claimed ? (int)claimed : POSTAGE_UNSOUND;
}

#include "crypto/postage.h"

#include "base/encoding.h"
#include "base/parallel.h"
#include "base/text.h"

#include <assert.h>
#include <openssl/sha.h>
#include <stdatomic.h>
#include <string.h>

#define LABEL "UNSEENET-POW-1"
enum { NONCE_MAX = 32, NONCE_AT = sizeof LABEL + HASH_SIZE, BATCH = 256, COPIES = 4 };

/* Nonces are counters without leading zero octets.  Threads take them in batches that differ in the
 * last octet only. */
struct stamp_search {
    const struct hash *digest;
    uint64_t zero_mask;
    _Atomic uint64_t next_batch, lowest_found;
};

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
    if (space_before_semicolon || !span_eat(&claim, "bits=") || !text_to_number(claim, &claimed) ||
        !span_eat(&nonce_text, "nonce=") || !span_only(nonce_text, BASE64_ALPHABET) ||
        !encoding_from_base64(nonce_text, nonce, sizeof nonce, &len) || !len)
        return POSTAGE_UNSOUND;
    struct hash work =
        hash_labelled(LABEL, span_make(digest->octets, HASH_SIZE), span_make(nonce, len));
    return (uint64_t)zero_bits(&work) >= claimed ? (int)claimed : POSTAGE_UNSOUND;
}

static size_t write_nonce(uint8_t *nonce, uint64_t counter)
{
    size_t len = 1;
    while (len < sizeof counter && counter >> 8 * len)
        len++;
    for (size_t i = 0; i < len; i++)
        nonce[i] = (uint8_t)(counter >> 8 * (len - 1 - i));
    return len;
}

/* The first good counter of a batch, or UINT64_MAX.  Message and padding fill one block. */
static uint64_t search_batch(const struct stamp_search *search, uint64_t first)
{
    uint8_t block[SHA256_CBLOCK] = LABEL;
    memcpy(block + sizeof LABEL, search->digest->octets, HASH_SIZE);
    size_t len = NONCE_AT + write_nonce(block + NONCE_AT, first);
    block[len] = 0x80;
    block[SHA256_CBLOCK - 2] = (uint8_t)(8 * len >> 8);
    block[SHA256_CBLOCK - 1] = (uint8_t)(8 * len);
    /* Copies take turns, since reading a block just after changing one octet stalls the core. */
    uint8_t copies[COPIES][SHA256_CBLOCK];
    for (unsigned last = 0; last < COPIES; last++) {
        memcpy(copies[last], block, sizeof block);
        copies[last][len - 1] = (uint8_t)last;
    }
    SHA256_CTX fresh, state;
    SHA256_Init(&fresh);
    for (unsigned last = 0; last < BATCH; last++) {
        uint8_t *copy = copies[last % COPIES];
        memcpy(state.h, fresh.h, sizeof state.h);
        SHA256_Transform(&state, copy);
        copy[len - 1] = (uint8_t)(last + COPIES);
        if (!(((uint64_t)state.h[0] << 32 | state.h[1]) & search->zero_mask))
            return first + last;
    }
    return UINT64_MAX;
}

static void search_on_one_core(void *shared, size_t core)
{
    (void)core;
    struct stamp_search *search = shared;
    for (uint64_t first; (first = (search->next_batch += BATCH) - BATCH) < search->lowest_found;) {
        uint64_t found = search_batch(search, first), lowest = search->lowest_found;
        while (found < lowest &&
               !atomic_compare_exchange_weak(&search->lowest_found, &lowest, found))
            continue;
    }
}

void postage_mint(struct buf *out, const struct hash *digest, int bits)
{
    assert(bits >= 0 && bits <= 64);
    struct stamp_search search = {.digest = digest,
                                  .zero_mask = bits ? UINT64_MAX << (64 - bits) : 0,
                                  .lowest_found = UINT64_MAX};
    parallel_for(parallel_cores(), search_on_one_core, &search);
    uint8_t nonce[sizeof(uint64_t)];
    buf_printf(out, "sha256; bits=%d; nonce=", bits);
    encoding_add_base64(out, nonce, write_nonce(nonce, search.lowest_found));
}

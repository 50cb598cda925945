#include "article/blob.h"

#include "base/encoding.h"
#include "crypto/hash.h"

#include <sodium.h>

enum { PADDING_STEP = 65536 };

/* The associated data, of which the closing zero is a part. */
static const uint8_t label[] = "UNSEENET-BLOB-ENC-1";

struct blob blob_of(struct span octets)
{
    struct hash hash = hash_labelled("UNSEENET-BLOB-1", octets, SPAN(""));
    struct blob blob = {.id = {BLOB_PREFIX}, .size = octets.len};
    encoding_to_base32(hash.octets, HASH_SIZE, blob.id.text + strlen(BLOB_PREFIX));
    return blob;
}

bool blob_id_equal(const struct blob_id *a, const struct blob_id *b)
{
    return strcmp(a->text, b->text) == 0;
}

bool blob_id_parse(struct span text, struct blob_id *id)
{
    return span_eat(&text, BLOB_PREFIX) && blob_id_from_digits(text, id);
}

bool blob_id_from_digits(struct span digits, struct blob_id *id)
{
    if (digits.len != BLOB_DIGITS || !span_only(digits, BASE32_ALPHABET))
        return false;
    *id = (struct blob_id){BLOB_PREFIX};
    memcpy(id->text + strlen(BLOB_PREFIX), digits.data, BLOB_DIGITS);
    return true;
}

const char *blob_id_digits(const struct blob_id *id)
{
    return id->text + strlen(BLOB_PREFIX);
}

uint64_t blob_padded_size(uint64_t file_size, uint64_t limit)
{
    uint64_t padded = (file_size + PADDING_STEP - 1) / PADDING_STEP * PADDING_STEP;
    return padded <= limit ? padded : file_size > limit ? file_size : limit;
}

void blob_encrypt(struct buf *out, struct span file, uint64_t limit,
                  const struct blob_cipher *cipher)
{
    size_t padded = (size_t)blob_padded_size(file.len, limit);
    uint8_t *nonce = (uint8_t *)buf_extend(out, padded + BLOB_ENCRYPTION_OCTETS);
    uint8_t *text = nonce + BLOB_NONCE_SIZE;
    memcpy(nonce, cipher->nonce, BLOB_NONCE_SIZE);
    if (file.len)
        memcpy(text, file.data, file.len);
    memset(text + file.len, 0, padded - file.len);
    crypto_aead_xchacha20poly1305_ietf_encrypt(text, NULL, text, padded, label, sizeof label, NULL,
                                               nonce, cipher->key);
}

bool blob_fits_encrypted(uint64_t blob_size, uint64_t file_size)
{
    return file_size <= BLOB_MAX_OCTETS && blob_size >= file_size + BLOB_ENCRYPTION_OCTETS &&
           blob_size <= blob_padded_size(file_size, UINT64_MAX) + BLOB_ENCRYPTION_OCTETS;
}

bool blob_decrypt(struct buf *octets, const uint8_t key[BLOB_KEY_SIZE], uint64_t file_size)
{
    if (!blob_fits_encrypted(octets->len, file_size))
        return false;
    uint8_t *nonce = (uint8_t *)octets->data, *text = nonce + BLOB_NONCE_SIZE;
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(text, NULL, NULL, text,
                                                   octets->len - BLOB_NONCE_SIZE, label,
                                                   sizeof label, nonce, key) != 0)
        return false;
    buf_consume(octets, BLOB_NONCE_SIZE);
    buf_truncate(octets, (size_t)file_size);
    return true;
}

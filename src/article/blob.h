/* A blob is a file as nodes carry it: named by its hash, and encrypted if its article is
 * (UN-RFC 0027 section 3). */
#ifndef UNSEEN_ARTICLE_BLOB_H
#define UNSEEN_ARTICLE_BLOB_H

#include "base/buf.h"

#define BLOB_PREFIX "blob1:"

enum {
    BLOB_DIGITS = 52,
    BLOB_MAX_OCTETS = 4 << 20,
    BLOB_KEY_SIZE = 32,
    BLOB_NONCE_SIZE = 24,
    BLOB_ENCRYPTION_OCTETS = 40, /* the nonce and the tag */
    BLOB_MAX_PRIVATE_FILE = BLOB_MAX_OCTETS - BLOB_ENCRYPTION_OCTETS,
};

struct blob_id {
    char text[sizeof BLOB_PREFIX + BLOB_DIGITS];
};

struct blob {
    struct blob_id id;
    uint64_t size;
};

struct blob blob_of(struct span octets);
bool blob_id_equal(const struct blob_id *a, const struct blob_id *b);

/* Reads a whole ID, and one without its prefix. */
MUST_CHECK bool blob_id_parse(struct span text, struct blob_id *id);
MUST_CHECK bool blob_id_from_digits(struct span digits, struct blob_id *id);

/* The ID without its prefix, which is safe as the name of a file. */
const char *blob_id_digits(const struct blob_id *id);

/* What a private file is encrypted with.  It must look random, and never be used for two files. */
struct blob_cipher {
    uint8_t key[BLOB_KEY_SIZE], nonce[BLOB_NONCE_SIZE];
};

/* The length to which a private file is padded: the next multiple of 64 KiB, but not past limit.  A
 * file that is past it already stays as it is. */
uint64_t blob_padded_size(uint64_t file_size, uint64_t limit);

/* Adds file to out, padded with zeros to that size and encrypted. */
void blob_encrypt(struct buf *out, struct span file, uint64_t limit,
                  const struct blob_cipher *cipher);

/* Whether a blob of this size can hold an encrypted file of that size, padded or not. */
bool blob_fits_encrypted(uint64_t blob_size, uint64_t file_size);

/* Replaces the blob in octets by the file in it.  After a failure the octets are of no use. */
MUST_CHECK bool blob_decrypt(struct buf *octets, const uint8_t key[BLOB_KEY_SIZE],
                             uint64_t file_size);

#endif

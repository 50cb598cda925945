#include "crypto/hash.h"

#include <openssl/sha.h>
#include <string.h>

/* The low-level calls need no start-up; EVP's takes as long as a whole idle pull. */

struct hash hash_of(struct span data)
{
    SHA256_CTX state;
    struct hash hash;
    SHA256_Init(&state);
    SHA256_Update(&state, data.data, data.len);
    SHA256_Final(hash.octets, &state);
    return hash;
}

struct hash hash_labelled(const char *label, struct span first, struct span second)
{
    SHA256_CTX state;
    struct hash hash;
    SHA256_Init(&state);
    SHA256_Update(&state, label, strlen(label) + 1);
    SHA256_Update(&state, first.data, first.len);
    SHA256_Update(&state, second.data, second.len);
    SHA256_Final(hash.octets, &state);
    return hash;
}

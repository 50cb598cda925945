/* Our side of postage.py.  It stamps the text given and prints the stamp.  Then it has OpenSSL hash
 * as many single blocks on all cores, and prints the CPU and wall seconds of each. */
#include "base/clock.h"
#include "base/encoding.h"
#include "base/pack.h"
#include "base/parallel.h"
#include "crypto/postage.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>
#include <sysexits.h>
#include <time.h>

struct moment {
    clock_t cpu;
    int64_t wall;
};

static struct moment now(void)
{
    return (struct moment){clock(), clock_ticks()};
}

static void print_since(struct moment start)
{
    struct moment end = now();
    printf("%f %f\n", (double)(end.cpu - start.cpu) / CLOCKS_PER_SEC,
           (double)(end.wall - start.wall) / 1000);
}

static void hash_blocks(void *count, size_t core)
{
    uint8_t block[SHA256_CBLOCK] = {(uint8_t)core};
    SHA256_CTX fresh, state;
    SHA256_Init(&fresh);
    for (uint64_t left = *(uint64_t *)count; left; left--) {
        memcpy(state.h, fresh.h, sizeof state.h);
        SHA256_Transform(&state, block);
    }
}

/* The nonce is a counter from zero. */
static uint64_t hashes_behind(const char *stamp)
{
    uint8_t nonce[sizeof(uint64_t)];
    size_t len = 0;
    encoding_from_base64(span_of(strrchr(stamp, '=') + 1), nonce, sizeof nonce, &len);
    return unpack_number(&(struct span){(char *)nonce, len}, len) + 1;
}

int main(int argc, char **argv)
{
    uint64_t bits;
    if (argc != 3 || !span_to_number(span_of(argv[2]), 64, &bits)) {
        fputs("usage: postage_driver TEXT BITS\n", stderr);
        return EX_USAGE;
    }
    struct hash digest = hash_of(span_of(argv[1]));
    struct buf stamp = {0};
    struct moment start = now();
    postage_mint(&stamp, &digest, (int)bits);
    puts(buf_text(&stamp));
    print_since(start);

    uint64_t each = hashes_behind(buf_text(&stamp)) / parallel_cores();
    start = now();
    parallel_for(parallel_cores(), hash_blocks, &each);
    print_since(start);
    buf_free(&stamp);
    return EX_OK;
}

/* Stamps articles for the harness, far faster than Python can.  Each line of input is the bits and
 * the hash of a canonical form in hex; each line of output is the Proof-Of-Work value. */
#include "base/encoding.h"
#include "crypto/postage.h"

#include <stdio.h>
#include <sysexits.h>

static bool read_request(struct span line, uint64_t *bits, struct hash *digest)
{
    struct span word;
    return span_next_word(&line, &word) && span_to_number(word, 64, bits) &&
           encoding_from_hex(span_head(span_trim(line), (size_t)2 * HASH_SIZE), digest->octets,
                             HASH_SIZE);
}

int main(void)
{
    char line[128];
    while (fgets(line, sizeof line, stdin)) {
        uint64_t bits;
        struct hash digest;
        if (!read_request(span_of(line), &bits, &digest))
            return EX_DATAERR;
        struct buf stamp = {0};
        postage_mint(&stamp, &digest, (int)bits);
        puts(buf_text(&stamp));
        buf_free(&stamp);
        if (fflush(stdout) != 0)
            return EX_IOERR;
    }
    return EX_OK;
}

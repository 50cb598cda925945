/* The network's encodings (UN-RFC 0003): lower-case base32 and base64url, both unpadded. */
#ifndef UNSEEN_BASE_ENCODING_H
#define UNSEEN_BASE_ENCODING_H

#include "base/buf.h"

#define BASE32_ALPHABET "abcdefghijklmnopqrstuvwxyz234567"
#define BASE64_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
#define BASE32_LENGTH(octets) (((octets)*8 + 4) / 5)

/* Writes BASE32_LENGTH(len) characters and a NUL. */
void encoding_to_base32(const uint8_t *octets, size_t len, char *text);

/* Reads exactly len octets.  As nodes do, it takes either case and padding, and ignores the spare
 * bits. */
bool encoding_from_base32(struct span text, uint8_t *octets, size_t len);

void encoding_add_base64(struct buf *out, const void *octets, size_t len);

/* Reads at most room octets and says how many.  As nodes do, it also takes "+" and "/", passes
 * over other ASCII characters, and ignores the spare bits. */
bool encoding_from_base64(struct span text, uint8_t *octets, size_t room, size_t *len);

void encoding_add_hex(struct buf *out, const void *octets, size_t len);

/* Reads exactly len octets, in either case. */
bool encoding_from_hex(struct span text, uint8_t *octets, size_t len);

#endif

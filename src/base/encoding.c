#include "base/encoding.h"

#include <sodium.h>

void encoding_to_base32(const uint8_t *octets, size_t len, char *text)
{
    uint32_t pending = 0;
    int bits = 0;
    for (size_t i = 0; i < len; i++) {
        pending = (pending & 0xff) << 8 | octets[i];
        for (bits += 8; bits >= 5; bits -= 5)
            *text++ = BASE32_ALPHABET[pending >> (bits - 5) & 31];
    }
    if (bits)
        *text++ = BASE32_ALPHABET[pending << (5 - bits) & 31];
    *text = '\0';
}

static int base32_digit(char c)
{
    if (c >= '2' && c <= '7')
        return c - '2' + 26;
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? (c | 0x20) - 'a' : -1;
}

bool encoding_from_base32(struct span text, uint8_t *octets, size_t len)
{
    size_t digits = BASE32_LENGTH(len);
    if (text.len < digits || text.len > (digits + 7) / 8 * 8 ||
        !span_only(span_skip(text, digits), "="))
        return false;
    uint32_t pending = 0;
    int bits = 0;
    for (size_t i = 0; i < digits; i++) {
        int digit = base32_digit(text.data[i]);
        if (digit < 0)
            return false;
        pending = (pending & 0xff) << 5 | (uint32_t)digit;
        bits += 5;
        if (bits >= 8) {
            bits -= 8;
            *octets++ = (uint8_t)(pending >> bits);
        }
    }
    return true;
}

void encoding_add_base64(struct buf *out, const void *octets, size_t len)
{
    const int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
    size_t room = sodium_base64_encoded_len(len, variant);
    sodium_bin2base64(buf_extend(out, room - 1), room, octets, len, variant);
}

/* By table, as random digits defeat branch prediction.  -1 for any other character. */
static int base64_digit(char c)
{
    static const int8_t from_plus['z' - '+' + 1] = {
        62, -1, 62, -1, 63, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, -1, -1, -1, -1, -1,
        -1, -1, 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17,
        18, 19, 20, 21, 22, 23, 24, 25, -1, -1, -1, -1, 63, -1, 26, 27, 28, 29, 30, 31,
        32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51};
    return c >= '+' && c <= 'z' ? from_plus[c - '+'] : -1;
}

/* Not libsodium's decoder, which refuses spare bits that are set.  Nodes accept such signatures
 * and stamps, so articles with them circulate. */
bool encoding_from_base64(struct span text, uint8_t *octets, size_t room, size_t *len)
{
    uint32_t pending = 0;
    int bits = 0;
    *len = 0;
    for (size_t i = 0; i < text.len; i++) {
        int digit = base64_digit(text.data[i]);
        if (text.data[i] & 0x80)
            return false;
        if (digit < 0)
            continue;
        pending = (pending & 0xff) << 6 | (uint32_t)digit;
        bits += 6;
        if (bits >= 8) {
            if (*len == room)
                return false;
            bits -= 8;
            octets[(*len)++] = (uint8_t)(pending >> bits);
        }
    }
    return bits != 6;
}

void encoding_add_hex(struct buf *out, const void *octets, size_t len)
{
    sodium_bin2hex(buf_extend(out, 2 * len), 2 * len + 1, octets, len);
}

bool encoding_from_hex(struct span text, uint8_t *octets, size_t len)
{
    return text.len == 2 * len &&
           sodium_hex2bin(octets, len, text.data, text.len, NULL, NULL, NULL) == 0;
}

#include "identity/words.h"

#include "crypto/hash.h"

#include <sodium.h>

enum { WORDS = 24, BITS_PER_WORD = 11, UNIQUE_LETTERS = 4 };

static const char list[1 << BITS_PER_WORD][9] = {
#include "identity/word_list.inc"
};

static bool is_letter(char octet)
{
    return (octet | 0x20) >= 'a' && (octet | 0x20) <= 'z';
}

static bool next_word(struct span *rest, struct span *word)
{
    while (rest->len && !is_letter(*rest->data))
        *rest = span_skip(*rest, 1);
    size_t len = 0;
    while (len < rest->len && is_letter(rest->data[len]))
        len++;
    *word = span_head(*rest, len);
    *rest = span_skip(*rest, len);
    return len > 0;
}

/* Its place in the list, or -1. */
static int look_up(struct span word)
{
    size_t compared = word.len < UNIQUE_LETTERS ? UNIQUE_LETTERS : word.len;
    for (int i = 0; i < (int)COUNT_OF(list); i++)
        if (span_compare_nocase(word, span_head(span_of(list[i]), compared)) == 0)
            return i;
    return -1;
}

bool words_recognise(struct span text)
{
    struct span first, second;
    return next_word(&text, &first) && next_word(&text, &second) && look_up(first) >= 0 &&
           look_up(second) >= 0;
}

/* Fills octets with the seed and its check octet. */
static bool read_words(struct span text, uint8_t octets[KEY_SEED_SIZE + 1], struct error *error)
{
    size_t count = 0;
    for (struct span word; next_word(&text, &word); count++) {
        if (count >= WORDS)
            continue;
        int number = look_up(word);
        if (number < 0)
            return error_set(error, EX_DATAERR, "recovery word %zu is not in the list", count + 1);
        for (size_t bit = 0, at = count * BITS_PER_WORD; bit < BITS_PER_WORD; bit++, at++)
            octets[at / 8] |= (uint8_t)((number >> (BITS_PER_WORD - 1 - bit) & 1) << (7 - at % 8));
    }
    return count == WORDS ||
           error_set(error, EX_DATAERR, "it has %zu recovery words, not %d", count, WORDS);
}

bool words_to_seed(struct span text, uint8_t seed[KEY_SEED_SIZE], struct error *error)
{
    uint8_t octets[KEY_SEED_SIZE + 1] = {0};
    bool read = read_words(text, octets, error);
    if (read && hash_of(span_make(octets, KEY_SEED_SIZE)).octets[0] != octets[KEY_SEED_SIZE])
        read = error_set(error, EX_DATAERR, "one of its recovery words is wrong or out of order");
    memcpy(seed, octets, KEY_SEED_SIZE);
    sodium_memzero(octets, sizeof octets);
    return read;
}

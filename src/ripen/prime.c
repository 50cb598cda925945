#include "ripen/prime.h"

#include <string.h>

/* With this many rounds GMP runs the Baillie-PSW test and nothing more. */
enum { BAILLIE_PSW = 24 };

static struct hash next_block(uint8_t *counter, size_t len)
{
    for (size_t i = len; i-- && ++counter[i] == 0;)
        continue;
    return hash_of(span_make(counter, len));
}

static void next_candidate(mpz_t candidate, uint8_t *counter, size_t len, size_t bits,
                           uint8_t low_bits)
{
    uint8_t octets[PRIME_DISCRIMINANT_BITS / 8];
    for (size_t at = 0; at < bits / 8; at += HASH_SIZE) {
        struct hash block = next_block(counter, len);
        memcpy(octets + at, block.octets, HASH_SIZE);
    }
    octets[0] |= 0x80;
    octets[bits / 8 - 1] |= low_bits;
    mpz_import(candidate, bits / 8, 1, 1, 0, 0, octets);
}

/* Hashes a big-endian counter into candidates of so many bits, until one is prime. */
static void hash_to_prime(mpz_t prime, uint8_t *counter, size_t len, size_t bits, uint8_t low_bits)
{
    const unsigned long tiny_primes = 3UL * 5 * 7 * 11 * 13 * 17 * 19 * 23 * 29;
    mpz_t small_primes, common;
    mpz_inits(small_primes, common, NULL);
    /* A GCD with the primes up to this bound rejects most candidates more cheaply than the full
     * test, whose own trial division stops much earlier. */
    mpz_primorial_ui(small_primes, bits * bits / 32);
    for (;;) {
        next_candidate(prime, counter, len, bits, low_bits);
        if (mpz_gcd_ui(NULL, prime, tiny_primes) != 1)
            continue;
        mpz_gcd(common, small_primes, prime);
        if (mpz_cmp_ui(common, 1) == 0 && mpz_probab_prime_p(prime, BAILLIE_PSW))
            break;
    }
    mpz_clears(small_primes, common, NULL);
}

void prime_discriminant(mpz_t discriminant, const struct hash *seed)
{
    struct hash counter = *seed;
    hash_to_prime(discriminant, counter.octets, HASH_SIZE, PRIME_DISCRIMINANT_BITS, 7);
    mpz_neg(discriminant, discriminant);
}

void prime_challenge(mpz_t challenge, const uint8_t x[FORM_SIZE], const uint8_t y[FORM_SIZE])
{
    uint8_t counter[2 * FORM_SIZE];
    memcpy(counter, x, FORM_SIZE);
    memcpy(counter + FORM_SIZE, y, FORM_SIZE);
    hash_to_prime(challenge, counter, sizeof counter, PRIME_CHALLENGE_BITS, 1);
}

void prime_power_of_two(mpz_t residue, uint64_t exponent, const mpz_t prime)
{
    mpz_t wide_exponent;
    mpz_init(wide_exponent);
    mpz_import(wide_exponent, 1, 1, sizeof exponent, 0, 0, &exponent);
    mpz_set_ui(residue, 2);
    mpz_powm(residue, residue, wide_exponent, prime);
    mpz_clear(wide_exponent);
}

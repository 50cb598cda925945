#include "ripen/prime.h"

#include "ripen/fermat.h"

#include <limits.h>
#include <string.h>

/* With this many rounds GMP runs the Baillie-PSW test and nothing more. */
enum { BAILLIE_PSW = 24 };

/* Factors up to these are sieved out.  Going further costs more than the tests that it saves. */
enum { DISCRIMINANT_SIEVE = 16384, CHALLENGE_SIEVE = 2048 };

/* The first sieve takes the smallest odd primes, as many as fit in so many words. */
enum { SIEVE_WORDS = 6 };

_Static_assert((int)FERMAT_BITS == (int)PRIME_DISCRIMINANT_BITS, "fermat.c is for discriminants");

/* Hashes a big-endian counter into candidates of so many bits. */
struct search {
    uint8_t *counter;
    size_t len, bits;
    uint8_t low_bits;
    unsigned long tiny_primes[SIEVE_WORDS]; /* each a product */
    mpz_t small_primes, common;
};

static bool is_odd_prime(unsigned long odd)
{
    for (unsigned long factor = 3; factor * factor <= odd; factor += 2)
        if (odd % factor == 0)
            return false;
    return true;
}

static void search_init(struct search *search, unsigned long largest_small_prime)
{
    unsigned long odd = 3;
    for (unsigned long *word = search->tiny_primes; word < search->tiny_primes + SIEVE_WORDS;
         word++)
        for (*word = 1; *word <= ULONG_MAX / odd; odd += 2)
            *word *= is_odd_prime(odd) ? odd : 1;
    mpz_inits(search->small_primes, search->common, NULL);
    mpz_primorial_ui(search->small_primes, largest_small_prime);
}

static void search_free(struct search *search)
{
    mpz_clears(search->small_primes, search->common, NULL);
}

static struct hash next_block(struct search *search)
{
    for (size_t i = search->len; i-- && ++search->counter[i] == 0;)
        continue;
    return hash_of(span_make(search->counter, search->len));
}

static void next_number(struct search *search, mpz_t number)
{
    uint8_t octets[PRIME_DISCRIMINANT_BITS / 8] = {0};
    size_t len = search->bits / 8;
    for (size_t at = 0; at < len; at += HASH_SIZE) {
        struct hash block = next_block(search);
        memcpy(octets + at, block.octets, HASH_SIZE);
    }
    octets[0] |= 0x80;
    octets[len - 1] |= search->low_bits;
    mpz_import(number, len, 1, 1, 0, 0, octets);
}

/* The next number that has no small factor.  A GCD with their product rejects most numbers more
 * cheaply than the full test, whose own trial division stops much earlier. */
static void next_candidate(struct search *search, mpz_t candidate)
{
    for (;;) {
        next_number(search, candidate);
        size_t word = 0;
        while (word < SIEVE_WORDS && mpz_gcd_ui(NULL, candidate, search->tiny_primes[word]) == 1)
            word++;
        if (word < SIEVE_WORDS)
            continue;
        mpz_gcd(search->common, search->small_primes, candidate);
        if (mpz_cmp_ui(search->common, 1) == 0)
            return;
    }
}

void prime_discriminant(mpz_t discriminant, const struct hash *seed)
{
    struct hash counter = *seed;
    struct search search = {counter.octets, HASH_SIZE, PRIME_DISCRIMINANT_BITS, .low_bits = 7};
    size_t lanes = fermat_lanes();
    mpz_t candidates[FERMAT_MAX_LANES];
    search_init(&search, DISCRIMINANT_SIEVE);
    for (size_t i = 0; i < lanes; i++)
        mpz_init(candidates[i]);
    for (mpz_set_ui(discriminant, 0); !mpz_sgn(discriminant);) {
        bool composite[FERMAT_MAX_LANES];
        for (size_t i = 0; i < lanes; i++)
            next_candidate(&search, candidates[i]);
        fermat_test(lanes, candidates, composite);
        for (size_t i = 0; i < lanes && !mpz_sgn(discriminant); i++)
            if (!composite[i] && mpz_probab_prime_p(candidates[i], BAILLIE_PSW))
                mpz_neg(discriminant, candidates[i]);
    }
    for (size_t i = 0; i < lanes; i++)
        mpz_clear(candidates[i]);
    search_free(&search);
}

void prime_challenge(mpz_t challenge, const uint8_t x[FORM_SIZE], const uint8_t y[FORM_SIZE])
{
    uint8_t counter[2 * FORM_SIZE];
    struct search search = {counter, sizeof counter, PRIME_CHALLENGE_BITS, .low_bits = 1};
    memcpy(counter, x, FORM_SIZE);
    memcpy(counter + FORM_SIZE, y, FORM_SIZE);
    search_init(&search, CHALLENGE_SIEVE);
    do
        next_candidate(&search, challenge);
    while (!mpz_probab_prime_p(challenge, BAILLIE_PSW));
    search_free(&search);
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

/* The two primes that UN-RFC 0025 derives from hashes. */
#ifndef UNSEEN_RIPEN_PRIME_H
#define UNSEEN_RIPEN_PRIME_H

#include "crypto/hash.h"
#include "ripen/chain.h"

#include <gmp.h>

enum { PRIME_DISCRIMINANT_BITS = 1024, PRIME_CHALLENGE_BITS = 264 };

/* The negated prime that defines the class group of seed.  It costs as much as several proofs. */
void prime_discriminant(mpz_t discriminant, const struct hash *seed);

/* The prime that a proof from x to y answers.  Both are canonical encodings. */
void prime_challenge(mpz_t challenge, const uint8_t x[FORM_SIZE], const uint8_t y[FORM_SIZE]);

/* Sets residue to 2^exponent modulo prime. */
void prime_power_of_two(mpz_t residue, uint64_t exponent, const mpz_t prime);

#endif

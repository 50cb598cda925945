/* Euclid's algorithm with one row of cofactors, where most of a squaring's time goes.  It is made
 * for numbers below 2^EUCLID_BITS, at which size GMP's own is much slower, and it can stop half
 * way.  Its quotients need not be the textbook's. */
#ifndef UNSEEN_RIPEN_EUCLID_H
#define UNSEEN_RIPEN_EUCLID_H

#include <gmp.h>
#include <stddef.h>

enum { EUCLID_BITS = 512 };

/* Sets gcd, and cofactor such that cofactor * |b| = gcd modulo a.  a is positive. */
void euclid_gcd(mpz_t gcd, mpz_t cofactor, const mpz_t a, const mpz_t b);

/* Runs from (r0, r1) = (a, k) and (y0, y1) = (0, 1) until r1 is below 2^bits.  Each r stays y * k
 * modulo a.  Returns +1 after an odd number of steps, else -1. */
int euclid_partial(mpz_t r0, mpz_t r1, mpz_t y0, mpz_t y1, const mpz_t a, const mpz_t k,
                   size_t bits);

#endif

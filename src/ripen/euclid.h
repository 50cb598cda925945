/* Euclid's algorithm with one row of cofactors.  It is made for numbers below 2^EUCLID_BITS, at
 * which size GMP's own is much slower, and it can stop half way.  Its quotients need not be the
 * textbook's. */
#ifndef UNSEEN_RIPEN_EUCLID_H
#define UNSEEN_RIPEN_EUCLID_H

#include "base/mem.h"

#include <gmp.h>
#include <stddef.h>
#include <stdint.h>

/* A word more than a reduced form's a, since form.c also works on forms that are not reduced. */
enum { EUCLID_BITS = 576 };

enum { EUCLID_INTERVALS = 2048 };

/* For each interval in which v / (u + v) may lie, the steps that are right for all such u and v.
 * They take the two to p0 u - q0 v and q1 v - p1 u. */
struct euclid_table {
    uint8_t p0[EUCLID_INTERVALS], q0[EUCLID_INTERVALS], p1[EUCLID_INTERVALS], q1[EUCLID_INTERVALS];
};

void euclid_table_init(struct euclid_table *table);

/* Sets gcd, and cofactor such that cofactor * |b| = gcd modulo a.  a is positive. */
void euclid_gcd(const struct euclid_table *table, mpz_t gcd, mpz_t cofactor, const mpz_t a,
                const mpz_t b);

/* Runs from (r0, r1) = (a, k) and (y0, y1) = (0, 1) until r1 is below 2^bits.  Each r stays y * k
 * modulo a.  Returns the sign of r1 y0 - r0 y1, which is a or -a. */
MUST_CHECK int euclid_partial(const struct euclid_table *table, mpz_t r0, mpz_t r1, mpz_t y0,
                              mpz_t y1, const mpz_t a, const mpz_t k, size_t bits);

#endif

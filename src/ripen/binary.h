/* The binary GCD, which subtracts and shifts where Euclid's algorithm divides. */
#ifndef UNSEEN_RIPEN_BINARY_H
#define UNSEEN_RIPEN_BINARY_H

#include "base/mem.h"

#include <gmp.h>
#include <stdbool.h>

/* Sets gcd to that of a and b, and k from 0 to a - 1 such that k b = gcd * factor modulo a.
 * a is positive, and neither result is also an argument.
 *
 * This is a short cut: after false the caller must use euclid_gcd.  It declines an even a, a factor
 * of zero, numbers of more than EUCLID_BITS, and the few that it misjudges by their leading bits.
 */
MUST_CHECK bool binary_gcd(mpz_t gcd, mpz_t k, const mpz_t a, const mpz_t b, const mpz_t factor);

#endif

/* Fermat's test to base 2, on several numbers side by side.  Finding a discriminant takes about
 * forty such tests.  For the time that GMP takes over one, AVX2 does about four, and AVX-512 more.
 */
#ifndef UNSEEN_RIPEN_FERMAT_H
#define UNSEEN_RIPEN_FERMAT_H

#include <gmp.h>
#include <stdbool.h>
#include <stddef.h>

enum { FERMAT_MAX_LANES = 8, FERMAT_BITS = 1024 };

/* How many numbers this processor tests at once: 8 with AVX-512 IFMA, 4 with AVX2, or else 1. */
size_t fermat_lanes(void);

/* Tests `lanes` numbers, which are odd and have exactly FERMAT_BITS bits.  lanes is 1, 4 or 8, and
 * at most fermat_lanes().  Sets composite[i] to whether 2^n differs from 2 modulo n, which proves
 * that n is not prime.  A single number is not tested, and gets false: GMP does that as fast. */
void fermat_test(size_t lanes, mpz_t numbers[], bool composite[]);

#endif

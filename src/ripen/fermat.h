/* Fermat's test to base 2, on several numbers side by side.  Finding a discriminant takes about
 * forty such tests, and with AVX2 four of them cost about as much as one does in GMP. */
#ifndef UNSEEN_RIPEN_FERMAT_H
#define UNSEEN_RIPEN_FERMAT_H

#include <gmp.h>
#include <stdbool.h>

enum { FERMAT_LANES = 4, FERMAT_BITS = 1024 };

/* The numbers are odd, and have exactly FERMAT_BITS bits.  Sets composite[i] to whether
 * 2^(n - 1) differs from 1 modulo n, which proves that n is not prime.  Returns false, and sets
 * nothing, on a processor without AVX2. */
bool fermat_test(mpz_t numbers[FERMAT_LANES], bool composite[FERMAT_LANES]);

#endif

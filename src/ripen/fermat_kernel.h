/* The part of fermat.c that is written once for each kind of vector unit.
 *
 * Each number has one 64-bit lane of every vector, and a vector holds one digit of each.  In
 * memory, digit i of a lane's number is thus word i * lanes + lane.
 *
 * Powers are kept in Montgomery's form: times R = 2^(digits * digit_bits), modulo n.  R is so much
 * larger than n that they stay below 4 n with no subtraction. */
#ifndef UNSEEN_RIPEN_FERMAT_KERNEL_H
#define UNSEEN_RIPEN_FERMAT_KERNEL_H

#include "ripen/fermat.h"

#include <stdint.h>

enum { FERMAT_MAX_DIGITS = 36 };

struct fermat_kernel {
    size_t lanes, digits, digit_bits;
    /* Takes x from 1 to 2^n, both in Montgomery's form.  inverses has a word for each lane: -1 / n
     * modulo 2^digit_bits. */
    void (*power)(uint64_t *x, const uint64_t *n, const uint64_t *inverses);
};

/* Only on x86-64. */
extern const struct fermat_kernel fermat_avx2, fermat_ifma;

#endif

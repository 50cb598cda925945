#include "ripen/fermat_kernel.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <string.h>

/* AVX-512's IFMA instructions multiply digits of 52 bits, and add one half of the product to a
 * lane.  A lane has room for 4,096 such halves, and gets at most 80. */

#define WITH_IFMA __attribute__((target("avx512f,avx512ifma")))

enum { LANES = 8, DIGIT_BITS = 52, DIGITS = 20 };

#define DIGIT_MASK ((UINT64_C(1) << DIGIT_BITS) - 1)

typedef uint64_t lanes __attribute__((vector_size(LANES * sizeof(uint64_t))));

static inline WITH_IFMA lanes add_low(lanes sum, lanes a, lanes b)
{
    return (lanes)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

static inline WITH_IFMA lanes add_high(lanes sum, lanes a, lanes b)
{
    return (lanes)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

/* Sets x to x^2 / R modulo n, and doubles it in the lanes where bit is 1.  inverse is -1 / n modulo
 * a digit.  The inner loops are written out, so that sum stays in registers. */
static WITH_IFMA void square(lanes x[DIGITS], lanes bit, const lanes n[DIGITS], lanes inverse)
{
    const lanes zero = {0};
    lanes sum[DIGITS] = {{0}};
    /* Adds x times one of its digits, and the multiple of n that makes the lowest digit zero.  That
     * digit is then dropped. */
    for (int i = 0; i < DIGITS; i++) {
        lanes lowest = add_low(sum[0], x[i], x[0]), factor = add_low(zero, lowest, inverse);
        sum[1] += add_low(lowest, factor, n[0]) >> DIGIT_BITS;
#pragma GCC unroll 20
        for (int j = 0; j < DIGITS; j++) {
            lanes next = zero;
            if (j + 1 < DIGITS)
                next = add_low(add_low(sum[j + 1], x[i], x[j + 1]), factor, n[j + 1]);
            sum[j] = add_high(add_high(next, x[i], x[j]), factor, n[j]);
        }
    }
    lanes carry = zero;
#pragma GCC unroll 20
    for (int i = 0; i < DIGITS; i++) {
        carry += sum[i] << bit;
        x[i] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }
}

static WITH_IFMA void power(uint64_t *x_digits, const uint64_t *n_digits, const uint64_t *inverses)
{
    lanes n[DIGITS], x[DIGITS], inverse;
    memcpy(n, n_digits, sizeof n);
    memcpy(x, x_digits, sizeof x);
    memcpy(&inverse, inverses, sizeof inverse);
    for (int place = FERMAT_BITS - 1; place >= 0; place--)
        square(x, (n[place / DIGIT_BITS] >> place % DIGIT_BITS) & 1, n, inverse);
    memcpy(x_digits, x, sizeof x);
}

const struct fermat_kernel fermat_ifma = {LANES, DIGITS, DIGIT_BITS, power};

#endif

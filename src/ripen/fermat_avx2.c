#include "ripen/fermat_kernel.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <string.h>

/* With digits of 29 bits, a lane can sum 36 products of digits before it must pass on a carry. */

#define WITH_AVX2 __attribute__((target("avx2")))

enum {
    LANES = 4,
    DIGIT_BITS = 29,
    DIGIT_MASK = (1 << DIGIT_BITS) - 1,
    DIGITS = 36,
    BLOCK = 4, /* digits that are multiplied in at a time, so that they stay in registers */
};

typedef uint64_t lanes __attribute__((vector_size(LANES * sizeof(uint64_t))));

/* Of the low 32 bits of each lane. */
static inline WITH_AVX2 lanes times(lanes a, lanes b)
{
    return (lanes)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* Adds to sum the product of a block and the digits of a number from `first` on. */
static inline WITH_AVX2 void add_product(lanes *sum, const lanes block[BLOCK],
                                         const lanes number[DIGITS], int first)
{
    lanes back1 = {0}, back2 = {0}, back3 = {0};
#pragma GCC unroll 4
    for (int i = first; i < DIGITS; i++) {
        lanes digit = number[i];
        sum[i] += times(digit, block[0]) + times(back1, block[1]) + times(back2, block[2]) +
                  times(back3, block[3]);
        back3 = back2;
        back2 = back1;
        back1 = digit;
    }
    sum[DIGITS] += times(back1, block[1]) + times(back2, block[2]) + times(back3, block[3]);
    sum[DIGITS + 1] += times(back1, block[2]) + times(back2, block[3]);
    sum[DIGITS + 2] += times(back1, block[3]);
}

/* A product of two different digits is found once, and doubled. */
static inline WITH_AVX2 void add_square(lanes sum[2 * DIGITS], const lanes x[DIGITS])
{
    for (int at = 0; at < DIGITS; at += BLOCK) {
        lanes doubled[BLOCK], *own = sum + at + at;
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK; i++) {
            doubled[i] = x[at + i] + x[at + i];
            own[i + i] += times(x[at + i], x[at + i]);
#pragma GCC unroll 4
            for (int j = i + 1; j < BLOCK; j++)
                own[i + j] += times(doubled[i], x[at + j]);
        }
        add_product(sum + at, doubled, x, at + BLOCK);
    }
}

/* Adds the multiple of n that makes the low half of sum zero.  inverse is -1 / n modulo a digit. */
static inline WITH_AVX2 void clear_low_half(lanes sum[2 * DIGITS], const lanes n[DIGITS],
                                            lanes inverse)
{
    for (lanes *low = sum; low < sum + DIGITS; low += BLOCK) {
        lanes factors[BLOCK];
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK; i++) {
            factors[i] = times(low[i], inverse) & DIGIT_MASK;
#pragma GCC unroll 4
            for (int j = 0; j < BLOCK; j++)
                low[i + j] += times(factors[i], n[j]);
            low[i + 1] += low[i] >> DIGIT_BITS;
        }
        add_product(low, factors, n, BLOCK);
    }
}

/* Sets x to x^2 / R modulo n, and doubles it in the lanes where bit is 1. */
static WITH_AVX2 void square(lanes x[DIGITS], lanes bit, const lanes n[DIGITS], lanes inverse)
{
    lanes sum[2 * DIGITS] = {{0}}, carry = {0};
    add_square(sum, x);
    /* Each carry moves one place only, which makes room enough. */
    for (int i = 0; i < 2 * DIGITS; i++) {
        lanes whole = sum[i];
        sum[i] = ((whole & DIGIT_MASK) + carry) << bit;
        carry = whole >> DIGIT_BITS;
    }
    clear_low_half(sum, n, inverse);
    for (int i = 0; i < DIGITS; i++) {
        carry += sum[DIGITS + i];
        x[i] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }
}

static WITH_AVX2 void power(uint64_t *x_digits, const uint64_t *n_digits, const uint64_t *inverses)
{
    lanes n[DIGITS], x[DIGITS], inverse;
    memcpy(n, n_digits, sizeof n);
    memcpy(x, x_digits, sizeof x);
    memcpy(&inverse, inverses, sizeof inverse);
    for (int place = FERMAT_BITS - 1; place >= 0; place--)
        square(x, (n[place / DIGIT_BITS] >> place % DIGIT_BITS) & 1, n, inverse);
    memcpy(x_digits, x, sizeof x);
}

const struct fermat_kernel fermat_avx2 = {LANES, DIGITS, DIGIT_BITS, power};

#endif

#include "ripen/fermat.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <stdint.h>

/* Each number has a 64-bit lane of every vector, and is written in digits of 29 bits.  A lane can
 * then sum 36 products of digits before it must pass on a carry.
 *
 * The powers are kept in Montgomery's form, times R = 2^(29 * 36).  R is so much larger than n that
 * they stay below 2 n with no subtraction. */

#define WITH_AVX2 __attribute__((target("avx2")))

typedef uint64_t lanes __attribute__((vector_size(FERMAT_LANES * sizeof(uint64_t))));

enum {
    DIGIT_BITS = 29,
    DIGIT_MASK = (1 << DIGIT_BITS) - 1,
    DIGITS = 36,
    BLOCK = 4, /* digits that are multiplied in at a time, so that they stay in registers */
};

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

static WITH_AVX2 void put_digits(lanes to[DIGITS], int lane, const mpz_t number)
{
    uint64_t digits[DIGITS] = {0};
    mpz_export(digits, NULL, -1, sizeof *digits, 0, 64 - DIGIT_BITS, number);
    for (int i = 0; i < DIGITS; i++)
        to[i][lane] = digits[i];
}

static WITH_AVX2 void get_digits(mpz_t number, const lanes from[DIGITS], int lane)
{
    uint64_t digits[DIGITS];
    for (int i = 0; i < DIGITS; i++)
        digits[i] = from[i][lane];
    mpz_import(number, DIGITS, -1, sizeof *digits, 0, 64 - DIGIT_BITS, digits);
}

static WITH_AVX2 void test_all(mpz_t numbers[FERMAT_LANES], bool composite[FERMAT_LANES])
{
    lanes n[DIGITS] = {{0}}, x[DIGITS] = {{0}};
    mpz_t r, value;
    mpz_inits(r, value, NULL);
    mpz_setbit(r, (mp_bitcnt_t)DIGITS * DIGIT_BITS);
    for (int lane = 0; lane < FERMAT_LANES; lane++) {
        mpz_mod(value, r, numbers[lane]);
        put_digits(x, lane, value);
        put_digits(n, lane, numbers[lane]);
    }
    /* Each of Newton's steps doubles the good bits, from three. */
    lanes inverse = n[0];
    for (int good = 3; good < DIGIT_BITS; good *= 2)
        inverse = times(inverse, 2 - times(n[0], inverse));

    /* The exponent, n - 1, has the bits of n but for the last. */
    for (int place = FERMAT_BITS - 1; place >= 0; place--)
        square(x, (n[place / DIGIT_BITS] >> place % DIGIT_BITS) & (place > 0), n, -inverse);
    for (int lane = 0; lane < FERMAT_LANES; lane++) {
        get_digits(value, x, lane);
        composite[lane] = !mpz_congruent_p(value, r, numbers[lane]);
    }
    mpz_clears(r, value, NULL);
}

bool fermat_test(mpz_t numbers[FERMAT_LANES], bool composite[FERMAT_LANES])
{
    if (!__builtin_cpu_supports("avx2"))
        return false;
    test_all(numbers, composite);
    return true;
}

#else

bool fermat_test(mpz_t numbers[FERMAT_LANES], bool composite[FERMAT_LANES])
{
    (void)numbers;
    (void)composite;
    return false;
}

#endif

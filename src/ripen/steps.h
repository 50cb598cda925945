/* What euclid.c and binary.c have in common.  Both shrink a pair of long numbers by taking
 * multiples of one from the other.  They find a batch of such steps by looking at a word or two,
 * and only then apply the batch to the whole numbers.  All is inline, for the innermost loops. */
#ifndef UNSEEN_RIPEN_STEPS_H
#define UNSEEN_RIPEN_STEPS_H

#include "ripen/euclid.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A limb is GMP's word, and a wide holds two. */
typedef mp_limb_t limb;
typedef mp_limb_signed_t signed_limb;
#if GMP_NUMB_BITS == 64
__extension__ typedef unsigned __int128 wide;
__extension__ typedef __int128 signed_wide;
#else
typedef uint64_t wide;
typedef int64_t signed_wide;
#endif

enum { LIMB_BITS = GMP_NUMB_BITS, LIMBS = EUCLID_BITS / LIMB_BITS };

/* Goes before a loop over limbs that has a constant bound.  Written out, such loops save a few
 * percent of a squaring. */
#define STEPS_UNROLLED _Pragma("GCC unroll 20")

/* Takes (u, v) to (p0 u - q0 v, q1 v - p1 u), or to their negatives if the two have changed places
 * an odd number of times.  No factor may exceed half the range of a limb. */
struct steps {
    limb p0, q0, p1, q1;
    bool odd;
};

/* Two remainders, and their cofactors without the signs, which are always opposite: y[0] is the
 * positive one if odd is set.  Limbs past the lengths are zero. */
struct steps_pair {
    limb r[2][LIMBS + 2], y[2][LIMBS + 2];
    size_t r_len, y_len;
    bool odd;
};

static inline size_t steps_bits_in(limb value)
{
    return value ? 64 - (size_t)__builtin_clzll(value) : 0;
}

/* Starts from the remainders |a| and |b|, with the cofactors 0 and 1.  a is not zero. */
static inline void steps_start(struct steps_pair *pair, const mpz_t a, const mpz_t b)
{
    size_t a_len = mpz_size(a), b_len = mpz_size(b);
    STEPS_UNROLLED
    for (mp_size_t i = 0; i < LIMBS + 2; i++) {
        pair->r[0][i] = mpz_getlimbn(a, i);
        pair->r[1][i] = mpz_getlimbn(b, i);
        pair->y[0][i] = 0;
        pair->y[1][i] = i == 0;
    }
    pair->r_len = a_len > b_len ? a_len : b_len;
    pair->y_len = 1;
    pair->odd = false;
}

/* Drops leading limbs that are zero in both remainders, and gives the bits in the larger. */
static inline size_t steps_trim(struct steps_pair *pair)
{
    size_t top = pair->r_len - 1;
    while (!(pair->r[0][top] | pair->r[1][top]))
        top--;
    pair->r_len = top + 1;
    return top * LIMB_BITS + steps_bits_in(pair->r[0][top] | pair->r[1][top]);
}

/* The limb's worth of number that starts at bit number shift. */
static inline limb steps_limb_at(const limb *number, size_t shift)
{
    const limb *at = number + shift / LIMB_BITS;
    size_t offset = shift % LIMB_BITS;
    return at[0] >> offset | at[1] << 1 << (LIMB_BITS - 1 - offset);
}

/* The factors that give the results of s with their signs put right, when applied to r[s.odd] and
 * r[!s.odd].  This has no branch, since the processor could not predict it. */
static inline struct steps steps_made_even(struct steps s)
{
    limb swap0 = (s.p0 ^ s.q0) & -(limb)s.odd, swap1 = (s.p1 ^ s.q1) & -(limb)s.odd;
    return (struct steps){s.p0 ^ swap0, s.q0 ^ swap0, s.p1 ^ swap1, s.q1 ^ swap1, false};
}

static inline void steps_apply_to_cofactors(struct steps_pair *pair, struct steps s)
{
    limb *y0 = pair->y[0], *y1 = pair->y[1];
    wide sum0 = 0, sum1 = 0;
    size_t len = pair->y_len;
    STEPS_UNROLLED
    for (size_t i = 0; i < LIMBS; i++) {
        if (i == len)
            break;
        sum0 = (sum0 >> LIMB_BITS) + (wide)s.p0 * y0[i] + (wide)s.q0 * y1[i];
        sum1 = (sum1 >> LIMB_BITS) + (wide)s.p1 * y0[i] + (wide)s.q1 * y1[i];
        y0[i] = (limb)sum0;
        y1[i] = (limb)sum1;
    }
    y0[len] = (limb)(sum0 >> LIMB_BITS);
    y1[len] = (limb)(sum1 >> LIMB_BITS);
    pair->y_len += (y0[len] | y1[len]) != 0;
    pair->odd ^= s.odd;
}

/* Sets to from one of a pair's numbers, which has at most LIMBS limbs. */
static inline void steps_store(mpz_t to, const limb *number, size_t len, bool negative)
{
    memcpy(mpz_limbs_write(to, LIMBS), number, LIMBS * sizeof(limb));
    mpz_limbs_finish(to, negative ? -(mp_size_t)len : (mp_size_t)len);
}

#endif

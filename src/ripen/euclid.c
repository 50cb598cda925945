#include "ripen/euclid.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Lehmer's method: the steps are found on the leading two limbs, one limb at a time, and only then
 * applied to the whole numbers. */

typedef mp_limb_t limb;
#if GMP_NUMB_BITS == 64
__extension__ typedef unsigned __int128 wide;
__extension__ typedef __int128 signed_wide;
#else
typedef uint64_t wide;
typedef int64_t signed_wide;
#endif

enum { LIMB_BITS = GMP_NUMB_BITS, LIMBS = EUCLID_BITS / LIMB_BITS };

/* Limbs past the lengths are zero.  The cofactors are magnitudes, as their signs alternate. */
struct euclid {
    limb r0[LIMBS + 2], r1[LIMBS + 2], y0[LIMBS + 2], y1[LIMBS + 2];
    size_t r_len, y_len;
    bool odd;
};

/* Takes (u, v) to (p0 u - q0 v, q1 v - p1 u), or to their negatives after an odd number. */
struct steps {
    limb p0, q0, p1, q1;
    bool odd;
};

static size_t limb_bits(limb value)
{
    return value ? 64 - (size_t)__builtin_clzll(value) : 0;
}

static size_t wide_bits(wide value)
{
    limb high = (limb)(value >> LIMB_BITS);
    return high ? LIMB_BITS + limb_bits(high) : limb_bits((limb)value);
}

static size_t used_limbs(const limb *number, size_t len)
{
    while (len && !number[len - 1])
        len--;
    return len;
}

/* The two limbs of number that start at bit number shift. */
static wide wide_at(const limb *number, size_t shift)
{
    const limb *at = number + shift / LIMB_BITS;
    size_t offset = shift % LIMB_BITS;
    limb low = (limb)(((wide)at[1] << LIMB_BITS | at[0]) >> offset);
    limb high = (limb)(((wide)at[2] << LIMB_BITS | at[1]) >> offset);
    return (wide)high << LIMB_BITS | low;
}

/* Steps on the leading limb of u and v, while v is above goal and no remainder is below least. */
static inline struct steps limb_steps(wide whole_u, wide whole_v, wide least, wide goal)
{
    size_t shift = limb_bits((limb)((whole_u | whole_v) >> LIMB_BITS));
    limb u = (limb)(whole_u >> shift), v = (limb)(whole_v >> shift);
    limb stop = (limb)(goal >> shift), safe = (limb)(least >> shift);
    /* The bits shifted out are worth less than the cofactors, which stay below half a limb. */
    if (shift)
        safe += ((limb)1 << LIMB_BITS / 2) + 1;
    struct steps s = {.p0 = 1, .q1 = 1};
    while (v > stop) {
        limb quotient = u / v, remainder = u % v;
        if (remainder < safe)
            break;
        s = (struct steps){s.p1, s.q1, s.p0 + quotient * s.p1, s.q0 + quotient * s.q1, !s.odd};
        u = v;
        v = remainder;
    }
    return s;
}

/* Steps on two limbs, with cofactors a bit short of one limb.  The remainders stay larger than the
 * cofactors, so that numbers which only begin with u and v stay positive too. */
static struct steps wide_steps(wide u, wide v, wide goal)
{
    size_t bits = wide_bits(u | v);
    wide least = bits < LIMB_BITS ? 0 : (wide)2 << (bits - LIMB_BITS);
    struct steps s = limb_steps(u, v, least, goal);
    if (!s.q0)
        return s;
    wide sign = -(wide)s.odd;
    struct steps t = limb_steps(((s.p0 * u - s.q0 * v) ^ sign) - sign,
                                ((s.q1 * v - s.p1 * u) ^ sign) - sign, least, goal);
    return (struct steps){t.p0 * s.p0 + t.q0 * s.p1, t.p0 * s.q0 + t.q0 * s.q1,
                          t.p1 * s.p0 + t.q1 * s.p1, t.p1 * s.q0 + t.q1 * s.q1, s.odd != t.odd};
}

static void step_remainders(struct euclid *e, struct steps s)
{
    /* Exchanging the two numbers and their factors negates the results. */
    const limb *u = s.odd ? e->r1 : e->r0, *v = s.odd ? e->r0 : e->r1;
    if (s.odd)
        s = (struct steps){s.q0, s.p0, s.q1, s.p1, false};
    signed_wide sum0 = 0, sum1 = 0;
    for (size_t i = 0, len = e->r_len; i < len; i++) {
        sum0 = (sum0 >> LIMB_BITS) + (signed_wide)((wide)s.p0 * u[i] - (wide)s.q0 * v[i]);
        sum1 = (sum1 >> LIMB_BITS) + (signed_wide)((wide)s.q1 * v[i] - (wide)s.p1 * u[i]);
        e->r0[i] = (limb)sum0;
        e->r1[i] = (limb)sum1;
    }
}

static void step_cofactors(struct euclid *e, struct steps s)
{
    wide sum0 = 0, sum1 = 0;
    size_t len = e->y_len;
    for (size_t i = 0; i < len; i++) {
        sum0 = (sum0 >> LIMB_BITS) + (wide)s.p0 * e->y0[i] + (wide)s.q0 * e->y1[i];
        sum1 = (sum1 >> LIMB_BITS) + (wide)s.p1 * e->y0[i] + (wide)s.q1 * e->y1[i];
        e->y0[i] = (limb)sum0;
        e->y1[i] = (limb)sum1;
    }
    e->y0[len] = (limb)(sum0 >> LIMB_BITS);
    e->y1[len] = (limb)(sum1 >> LIMB_BITS);
    e->y_len += (e->y0[len] | e->y1[len]) != 0;
}

/* One step on the whole numbers, for when their leading limbs do not settle it. */
static void divide(struct euclid *e)
{
    struct euclid old = *e;
    size_t divisor_len = used_limbs(old.r1, old.r_len);
    size_t quotient_len = old.r_len - divisor_len + 1;
    limb quotient[LIMBS + 2] = {0}, product[2 * LIMBS + 4];
    memcpy(e->r0, old.r1, sizeof e->r0);
    memset(e->r1, 0, sizeof e->r1);
    mpn_tdiv_qr(quotient, e->r1, 0, old.r0, (mp_size_t)old.r_len, old.r1, (mp_size_t)divisor_len);
    mpn_mul(product, old.y1, LIMBS + 2, quotient, (mp_size_t)quotient_len);
    memcpy(e->y0, old.y1, sizeof e->y0);
    mpn_add_n(e->y1, product, old.y0, LIMBS + 2);
    size_t grown = used_limbs(e->y1, LIMBS);
    e->y_len = grown > old.y_len ? grown : old.y_len;
    e->odd = !e->odd;
}

static bool is_below(const limb *number, size_t len, size_t bits)
{
    len = used_limbs(number, len);
    return !len || (len - 1) * LIMB_BITS + limb_bits(number[len - 1]) <= bits;
}

static void run(struct euclid *e, const mpz_t a, const mpz_t b, size_t bits)
{
    size_t a_len = mpz_size(a), b_len = mpz_size(b);
    assert(a_len && a_len <= LIMBS && b_len <= LIMBS);
    *e = (struct euclid){.y1 = {1}, .r_len = a_len > b_len ? a_len : b_len, .y_len = 1};
    memcpy(e->r0, mpz_limbs_read(a), a_len * sizeof(limb));
    memcpy(e->r1, mpz_limbs_read(b), b_len * sizeof(limb));
    while (!is_below(e->r1, e->r_len, bits)) {
        while (!(e->r0[e->r_len - 1] | e->r1[e->r_len - 1]))
            e->r_len--;
        size_t top = e->r_len - 1;
        size_t shift = top < 2 ? 0 : (top - 2) * LIMB_BITS + limb_bits(e->r0[top] | e->r1[top]);
        wide goal = bits > shift ? ((wide)1 << (bits - shift)) - 1 : 0;
        struct steps s = wide_steps(wide_at(e->r0, shift), wide_at(e->r1, shift), goal);
        if (s.q0) {
            step_remainders(e, s);
            step_cofactors(e, s);
            e->odd ^= s.odd;
        } else {
            divide(e);
        }
    }
}

static void store(mpz_t to, const limb *number, size_t len, bool negative)
{
    memcpy(mpz_limbs_write(to, LIMBS), number, LIMBS * sizeof(limb));
    mpz_limbs_finish(to, negative ? -(mp_size_t)len : (mp_size_t)len);
}

void euclid_gcd(mpz_t gcd, mpz_t cofactor, const mpz_t a, const mpz_t b)
{
    struct euclid e;
    run(&e, a, b, 0);
    store(gcd, e.r0, e.r_len, false);
    store(cofactor, e.y0, e.y_len, !e.odd);
}

int euclid_partial(mpz_t r0, mpz_t r1, mpz_t y0, mpz_t y1, const mpz_t a, const mpz_t k,
                   size_t bits)
{
    struct euclid e;
    run(&e, a, k, bits);
    store(r0, e.r0, e.r_len, false);
    store(r1, e.r1, e.r_len, false);
    store(y0, e.y0, e.y_len, !e.odd);
    store(y1, e.y1, e.y_len, e.odd);
    return e.odd ? 1 : -1;
}

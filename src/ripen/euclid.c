#include "ripen/euclid.h"

#include "ripen/steps.h"

#include <assert.h>
#include <string.h>

/* Lehmer's method, on three levels:
 *
 *   - run applies batches of steps to the whole numbers;
 *   - wide_steps finds a batch from their leading two limbs, in two halves;
 *   - limb_steps finds a half from one limb.
 *
 * Each division must wait for the one before, and some processors divide slowly.  So limb_steps
 * divides once to find a place in the table, which gives about three quotients at once. */

enum {
    HALF_BITS = LIMB_BITS / 2,
    WORD_BITS = LIMB_BITS - 1, /* what we take of a limb, so that sums and signs fit */
    TABLE_GAIN_BITS = 6        /* about how much one entry shortens the numbers */
};

static const struct steps no_steps = {.p0 = 1, .q1 = 1};

static bool has_steps(struct steps s)
{
    return s.q0 || s.p1;
}

/* Subtracts one number from the other for as long as the whole interval agrees on which is the
 * larger.  Scaled to a sum of EUCLID_INTERVALS, each number lies between u or v and one more. */
static struct steps steps_for_interval(limb v)
{
    limb u = EUCLID_INTERVALS - 1 - v;
    struct steps s = no_steps;
    for (;;) {
        limb p = s.p0 + s.p1, q = s.q0 + s.q1;
        if (p > UINT8_MAX || q > UINT8_MAX)
            return s;
        if (p * u >= q * (v + 1))
            s.p0 = p, s.q0 = q;
        else if (q * v >= p * (u + 1))
            s.p1 = p, s.q1 = q;
        else
            return s;
    }
}

void euclid_table_init(struct euclid_table *table)
{
    /* In the first and last interval the quotient has no bound.  Their zeros end table_steps. */
    memset(table, 0, sizeof *table);
    for (limb i = 1; i < EUCLID_INTERVALS - 1; i++) {
        struct steps s = steps_for_interval(i);
        table->p0[i] = (uint8_t)s.p0;
        table->q0[i] = (uint8_t)s.q0;
        table->p1[i] = (uint8_t)s.p1;
        table->q1[i] = (uint8_t)s.q1;
    }
}

/* Takes steps from the table while they leave both numbers above bound, which is high enough for
 * the factors to fit in half a limb. */
static inline struct steps table_steps(const struct euclid_table *table, limb *u, limb *v,
                                       limb bound)
{
    /* p is in the low half and q in the high, so that one multiplication serves both. */
    limb row0 = 1, row1 = (limb)1 << HALF_BITS;
    while ((*u + *v) >> TABLE_GAIN_BITS > bound) {
        size_t i = *v / ((*u + *v) / EUCLID_INTERVALS + 1);
        limb p0 = table->p0[i], q0 = table->q0[i], p1 = table->p1[i], q1 = table->q1[i];
        limb next_u = p0 * *u - q0 * *v, next_v = q1 * *v - p1 * *u;
        /* Rounding can pick an interval just too low, and then a result may be negative. */
        if ((signed_limb)next_u <= (signed_limb)bound || (signed_limb)next_v <= (signed_limb)bound)
            break;
        limb next_row0 = p0 * row0 + q0 * row1;
        row1 = p1 * row0 + q1 * row1;
        row0 = next_row0;
        *u = next_u;
        *v = next_v;
    }
    const limb low = ((limb)1 << HALF_BITS) - 1;
    return (struct steps){row0 & low, row0 >> HALF_BITS, row1 & low, row1 >> HALF_BITS, false};
}

/* Steps on the leading limb of u and v, while v is above goal and no remainder is below least. */
static inline __attribute__((always_inline)) struct steps
limb_steps(const struct euclid_table *table, wide whole_u, wide whole_v, wide least, wide goal)
{
    /* The remainder changes nothing, but tells the compiler that the shift is a short one. */
    size_t shift = steps_bits_in((limb)((whole_u | whole_v) >> WORD_BITS)) % LIMB_BITS;
    limb u = (limb)(whole_u >> shift), v = (limb)(whole_v >> shift);
    limb stop = (limb)(goal >> shift), safe = (limb)(least >> shift);
    struct steps s = no_steps;
    if (shift && v > stop) {
        /* The bits shifted out change a result by less than its factors.  Those stay below this
         * margin while the results stay above it, as its square exceeds u and v. */
        safe += (limb)3 << (HALF_BITS - 2);
        s = table_steps(table, &u, &v, stop > safe ? stop : safe);
        if (has_steps(s) && stop <= safe)
            return s;
    }
    /* One quotient at a time: a large one, or the last few before the goal. */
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

/* Steps on numbers of two words, with factors of one.  The results stay larger than the factors,
 * so that longer numbers which only begin with u and v stay positive too. */
static struct steps wide_steps(const struct euclid_table *table, wide u, wide v, wide goal)
{
    size_t excess = steps_bits_in((limb)((u | v) >> WORD_BITS));
    wide least = excess ? (limb)1 << excess : 0;
    struct steps s = limb_steps(table, u, v, least, goal);
    if (!has_steps(s))
        return s;
    wide sign = -(wide)s.odd;
    struct steps t = limb_steps(table, ((s.p0 * u - s.q0 * v) ^ sign) - sign,
                                ((s.q1 * v - s.p1 * u) ^ sign) - sign, least, goal);
    return (struct steps){t.p0 * s.p0 + t.q0 * s.p1, t.p0 * s.q0 + t.q0 * s.q1,
                          t.p1 * s.p0 + t.q1 * s.p1, t.p1 * s.q0 + t.q1 * s.q1, s.odd != t.odd};
}

static void apply_to_remainders(struct steps_pair *pair, struct steps steps)
{
    const limb *u = pair->r[steps.odd], *v = pair->r[!steps.odd];
    struct steps s = steps_made_even(steps);
    signed_wide sum0 = 0, sum1 = 0;
    size_t len = pair->r_len;
    STEPS_UNROLLED
    for (size_t i = 0; i < LIMBS; i++) {
        if (i == len)
            break;
        sum0 = (sum0 >> LIMB_BITS) + (signed_wide)((wide)s.p0 * u[i] - (wide)s.q0 * v[i]);
        sum1 = (sum1 >> LIMB_BITS) + (signed_wide)((wide)s.q1 * v[i] - (wide)s.p1 * u[i]);
        pair->r[0][i] = (limb)sum0;
        pair->r[1][i] = (limb)sum1;
    }
}

static size_t used_limbs(const limb *number, size_t len)
{
    while (len && !number[len - 1])
        len--;
    return len;
}

/* One step on the whole numbers, for when their leading limbs do not settle it. */
static void divide(struct steps_pair *pair)
{
    struct steps_pair old = *pair;
    size_t divisor_len = used_limbs(old.r[1], old.r_len);
    size_t quotient_len = old.r_len - divisor_len + 1;
    limb quotient[LIMBS + 2] = {0}, product[2 * LIMBS + 4];
    memcpy(pair->r[0], old.r[1], sizeof pair->r[0]);
    memset(pair->r[1], 0, sizeof pair->r[1]);
    mpn_tdiv_qr(quotient, pair->r[1], 0, old.r[0], (mp_size_t)old.r_len, old.r[1],
                (mp_size_t)divisor_len);
    mpn_mul(product, old.y[1], LIMBS + 2, quotient, (mp_size_t)quotient_len);
    memcpy(pair->y[0], old.y[1], sizeof pair->y[0]);
    mpn_add_n(pair->y[1], product, old.y[0], LIMBS + 2);
    size_t grown = used_limbs(pair->y[1], LIMBS);
    pair->y_len = grown > old.y_len ? grown : old.y_len;
    pair->odd = !pair->odd;
}

static bool is_below(const limb *number, size_t len, size_t bits)
{
    len = used_limbs(number, len);
    return !len || (len - 1) * LIMB_BITS + steps_bits_in(number[len - 1]) <= bits;
}

static inline wide wide_at(const limb *number, size_t shift)
{
    return (wide)steps_limb_at(number + 1, shift) << LIMB_BITS | steps_limb_at(number, shift);
}

static void run(const struct euclid_table *table, struct steps_pair *pair, const mpz_t a,
                const mpz_t b, size_t bits)
{
    const size_t kept = (size_t)2 * WORD_BITS;
    assert(mpz_sgn(a) && mpz_size(a) <= LIMBS && mpz_size(b) <= LIMBS);
    steps_start(pair, a, b);
    while (!is_below(pair->r[1], pair->r_len, bits)) {
        size_t length = steps_trim(pair), shift = length > kept ? length - kept : 0;
        wide goal = bits > shift ? ((wide)1 << (bits - shift)) - 1 : 0;
        struct steps s =
            wide_steps(table, wide_at(pair->r[0], shift), wide_at(pair->r[1], shift), goal);
        if (has_steps(s)) {
            apply_to_remainders(pair, s);
            steps_apply_to_cofactors(pair, s);
        } else {
            divide(pair);
        }
    }
}

void euclid_gcd(const struct euclid_table *table, mpz_t gcd, mpz_t cofactor, const mpz_t a,
                const mpz_t b)
{
    struct steps_pair pair;
    run(table, &pair, a, b, 0);
    steps_store(gcd, pair.r[0], pair.r_len, false);
    steps_store(cofactor, pair.y[0], pair.y_len, !pair.odd);
}

int euclid_partial(const struct euclid_table *table, mpz_t r0, mpz_t r1, mpz_t y0, mpz_t y1,
                   const mpz_t a, const mpz_t k, size_t bits)
{
    struct steps_pair pair;
    run(table, &pair, a, k, bits);
    steps_store(r0, pair.r[0], pair.r_len, false);
    steps_store(r1, pair.r[1], pair.r_len, false);
    steps_store(y0, pair.y[0], pair.y_len, !pair.odd);
    steps_store(y1, pair.y[1], pair.y_len, pair.odd);
    return pair.odd ? 1 : -1;
}

#include "ripen/binary.h"

#include "ripen/steps.h"

/* Of two odd numbers, a step keeps the smaller and replaces the other by their difference, halved
 * until it is odd.  From (a, |b|) this leads to (gcd, 0).  Halving a cofactor modulo a is costly,
 * so the other cofactor is doubled instead (Kaliski's method).  After h halvings, each remainder r
 * and its cofactor y thus have r 2^h = y |b| modulo a.  The 2^h is divided out at the end. */

enum {
    HALVINGS = LIMB_BITS - 1, /* in each batch */
    MAX_BATCHES = 2 * EUCLID_BITS / HALVINGS + 1
};

/* Two factors side by side, which a vector unit updates while the integer units do the rest. */
typedef limb row __attribute__((vector_size(2 * sizeof(limb))));

/* All that a batch needs of a remainder: the leading bits to compare, and the last to halve. */
struct ends {
    limb high, low;
};

static inline struct ends ends_of(const limb *number, size_t bits)
{
    const size_t kept = LIMB_BITS - 1; /* so that a difference has room for its sign */
    limb high = bits > kept ? steps_limb_at(number, bits - kept) : number[0] << (kept - bits);
    return (struct ends){high, number[0]};
}

/* The steps of one batch.  u is odd and stays so; v is the one that is halved. */
static inline struct steps find_steps(struct ends u, struct ends v)
{
    row of_u = {1, 0}, of_v = {0, 1};
    int left = HALVINGS;
    /* The difference has as many zeros as v, and is known sooner. */
    for (limb low = v.low; low;) {
        int zeros = __builtin_ctzll(low);
        if (zeros >= left)
            break;
        left -= zeros;
        of_u <<= zeros;
        limb high = (v.high >> zeros) - u.high;
        low = (v.low >> zeros) - u.low;
        /* All ones if v is the smaller.  A branch here would be mispredicted half the time. */
        limb swap = (limb)((signed_limb)high >> (LIMB_BITS - 1));
        u.high += high & swap;
        u.low += low & swap;
        v.high = high ^ swap;
        v.low = (low ^ swap) - swap;
        row sum = of_u + of_v, both = {swap, swap};
        of_u = (of_v & both) + (of_u & ~both);
        of_v = sum;
    }
    of_u <<= left;
    /* Each swap changes the sign of the determinant. */
    bool odd = (wide)of_u[0] * of_v[1] < (wide)of_u[1] * of_v[0];
    return (struct steps){of_u[0], of_u[1], of_v[0], of_v[1], odd};
}

/* Also does the batch's halvings.  False if a remainder came out negative, because the leading bits
 * of two numbers were too close to tell which was larger. */
static inline bool apply_to_remainders(struct steps_pair *pair, struct steps steps)
{
    const limb *u = pair->r[steps.odd], *v = pair->r[!steps.odd];
    struct steps s = steps_made_even(steps);
    signed_wide sum0 = (signed_wide)((wide)s.p0 * u[0] - (wide)s.q0 * v[0]);
    signed_wide sum1 = (signed_wide)((wide)s.q1 * v[0] - (wide)s.p1 * u[0]);
    size_t top = pair->r_len - 1;
    STEPS_UNROLLED
    for (size_t i = 0; i < LIMBS - 1; i++) {
        if (i == top)
            break;
        limb bit0 = (limb)sum0 >> HALVINGS, bit1 = (limb)sum1 >> HALVINGS;
        sum0 = (sum0 >> LIMB_BITS) + (signed_wide)((wide)s.p0 * u[i + 1] - (wide)s.q0 * v[i + 1]);
        sum1 = (sum1 >> LIMB_BITS) + (signed_wide)((wide)s.q1 * v[i + 1] - (wide)s.p1 * u[i + 1]);
        pair->r[0][i] = (limb)sum0 << 1 | bit0;
        pair->r[1][i] = (limb)sum1 << 1 | bit1;
    }
    pair->r[0][top] = (limb)(sum0 >> HALVINGS);
    pair->r[1][top] = (limb)(sum1 >> HALVINGS);
    return (sum0 | sum1) >= 0;
}

/* Runs until r[1] is zero.  Returns the number of batches, or 0 after a misjudgement. */
static size_t run(struct steps_pair *pair)
{
    for (size_t batches = 1; batches <= MAX_BATCHES; batches++) {
        size_t bits = steps_trim(pair);
        struct steps s = find_steps(ends_of(pair->r[0], bits), ends_of(pair->r[1], bits));
        if (!apply_to_remainders(pair, s))
            return 0;
        steps_apply_to_cofactors(pair, s);
        if (!pair->r[1][0] && mpn_zero_p(pair->r[1], (mp_size_t)pair->r_len))
            return batches;
    }
    return 0;
}

/* The x for which x * odd = -1 modulo 2^LIMB_BITS.  Each of Newton's steps doubles its good bits.
 */
static limb negated_inverse(limb odd)
{
    limb inverse = odd;
    for (int good = 3; good < LIMB_BITS; good *= 2)
        inverse *= 2 - odd * inverse;
    return -inverse;
}

/* Sets k to a number congruent to |factor| y / 2^(batches * HALVINGS) modulo a, mostly below a.
 * This is Montgomery's reduction: multiples of a are added until the low limbs are all zero. */
static void remove_halvings(mpz_t k, const mpz_t factor, limb y[LIMBS + 2], size_t batches,
                            const mpz_t a)
{
    limb sum[MAX_BATCHES + 2 * LIMBS + 3];
    mp_size_t a_len = (mp_size_t)mpz_size(a), factor_len = (mp_size_t)mpz_size(factor);
    mp_size_t y_len = LIMBS + 2, dropped = (mp_size_t)(batches - batches / LIMB_BITS);
    /* Each batch was one halving short of a whole limb, so make up for that. */
    mpn_mul_1(y, y, y_len, (limb)1 << batches % LIMB_BITS);
    while (y_len > factor_len && !y[y_len - 1])
        y_len--;
    mp_size_t len = y_len + factor_len;
    mpn_mul(sum, y, y_len, mpz_limbs_read(factor), factor_len);
    do
        sum[len++] = 0;
    while (len <= dropped + a_len);

    const limb *modulus = mpz_limbs_read(a);
    limb inverse = negated_inverse(modulus[0]);
    for (mp_size_t i = 0; i < dropped; i++) {
        limb carry = mpn_addmul_1(sum + i, modulus, a_len, sum[i] * inverse);
        mpn_add_1(sum + i + a_len, sum + i + a_len, len - i - a_len, carry);
    }
    mpn_copyi(mpz_limbs_write(k, len - dropped), sum + dropped, len - dropped);
    mpz_limbs_finish(k, len - dropped);
}

bool binary_gcd(mpz_t gcd, mpz_t k, const mpz_t a, const mpz_t b, const mpz_t factor)
{
    if (mpz_even_p(a) || !mpz_sgn(factor) || mpz_size(a) > LIMBS || mpz_size(b) > LIMBS ||
        mpz_size(factor) > LIMBS)
        return false;
    struct steps_pair pair;
    steps_start(&pair, a, b);
    size_t batches = run(&pair);
    if (!batches)
        return false;
    steps_store(gcd, pair.r[0], pair.r_len, false);
    remove_halvings(k, factor, pair.y[0], batches, a);
    if (pair.odd != (mpz_sgn(b) == mpz_sgn(factor)))
        mpz_sub(k, a, k);
    if (mpz_sgn(k) < 0 || mpz_cmp(k, a) >= 0)
        mpz_mod(k, k, a);
    return true;
}

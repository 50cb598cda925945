#include "ripen/verify.h"

#include "ripen/codec.h"
#include "ripen/prime.h"

#include <stdlib.h>
#include <string.h>

/* With B the challenge and t the iterations, a proof is good if proof^B x^(2^t mod B) = y.  The two
 * powers share their squarings. */

enum { WINDOW_BITS = 5, ODD_POWERS = 1 << (WINDOW_BITS - 2), DIGITS = PRIME_CHALLENGE_BITS + 1 };

/* An exponent in digits that are zero or odd, of either sign since inverses are free. */
struct power {
    int digits[DIGITS];
    struct form odd_powers[ODD_POWERS];
};

static void recode(int digits[DIGITS], const mpz_t exponent)
{
    const int window = 1 << WINDOW_BITS;
    mpz_t rest;
    mpz_init_set(rest, exponent);
    for (size_t i = 0; i < DIGITS; i++) {
        int low = (int)(mpz_get_ui(rest) % (unsigned)window);
        digits[i] = low % 2 == 0 ? 0 : low < window / 2 ? low : low - window;
        if (digits[i] < 0)
            mpz_add_ui(rest, rest, (unsigned)-digits[i]);
        else
            mpz_sub_ui(rest, rest, (unsigned)digits[i]);
        mpz_tdiv_q_2exp(rest, rest, 1);
    }
    mpz_clear(rest);
}

/* Finds base^1, base^3, base^5 and so on.  base itself is left squared. */
static void power_init(struct power *power, struct form_group *group, struct form *base,
                       const mpz_t exponent)
{
    recode(power->digits, exponent);
    for (size_t i = 0; i < ODD_POWERS; i++) {
        form_init(&power->odd_powers[i]);
        form_set(&power->odd_powers[i], base);
        if (i == 0)
            form_square(group, base);
        else
            form_multiply(group, &power->odd_powers[i], &power->odd_powers[i - 1]);
    }
}

static void power_free(struct power *power)
{
    for (size_t i = 0; i < ODD_POWERS; i++)
        form_free(&power->odd_powers[i]);
}

static void apply_digit(struct form_group *group, struct form *product, struct power *power,
                        size_t place)
{
    int digit = power->digits[place];
    if (!digit)
        return;
    struct form *factor = &power->odd_powers[abs(digit) / 2];
    if (digit < 0)
        form_invert(factor);
    form_multiply(group, product, factor);
    if (digit < 0)
        form_invert(factor);
}

/* Overwrites x and proof. */
static bool equation_holds(struct form_group *group, struct form *x, const struct form *y,
                           struct form *proof, uint64_t iterations)
{
    /* The challenge comes from the forms, not from the octets that they arrived in. */
    uint8_t x_octets[FORM_SIZE], y_octets[FORM_SIZE];
    if (!codec_encode(x, x_octets) || !codec_encode(y, y_octets))
        return false;
    mpz_t challenge, residue;
    mpz_inits(challenge, residue, NULL);
    prime_challenge(challenge, x_octets, y_octets);
    prime_power_of_two(residue, iterations, challenge);
    struct power of_proof, of_x;
    power_init(&of_proof, group, proof, challenge);
    power_init(&of_x, group, x, residue);
    mpz_clears(challenge, residue, NULL);

    struct form *product = proof;
    form_set_identity(group, product);
    for (size_t place = DIGITS; place--;) {
        form_square(group, product);
        apply_digit(group, product, &of_proof, place);
        apply_digit(group, product, &of_x, place);
    }
    power_free(&of_proof);
    power_free(&of_x);
    return form_equal(product, y);
}

bool verify_segment(struct form_group *group, const uint8_t start[FORM_SIZE],
                    const struct chain_segment *segment)
{
    struct form x, y, proof;
    form_init(&x);
    form_init(&y);
    form_init(&proof);
    bool good = codec_decode(group, start, &x) && codec_decode(group, segment->y, &y) &&
                codec_decode(group, segment->proof, &proof) &&
                equation_holds(group, &x, &y, &proof, segment->iterations);
    form_free(&x);
    form_free(&y);
    form_free(&proof);
    return good;
}

/* Several encodings give the same form.  Rewrites octets as the one that codec_encode gives. */
static bool respell(struct form_group *group, uint8_t octets[FORM_SIZE])
{
    struct form form;
    form_init(&form);
    bool valid = codec_decode(group, octets, &form) && codec_encode(&form, octets);
    form_free(&form);
    return valid;
}

static bool verify_once(struct proven *proven, struct form_group *group, const struct key *key,
                        const struct chain *chain, size_t index)
{
    const uint8_t *given = chain_start(chain, index);
    struct chain_segment segment = chain->segments[index];
    uint8_t start[FORM_SIZE];
    if (proven_has(proven, key, given, &segment))
        return true;
    memcpy(start, given, FORM_SIZE);
    bool respelt =
        respell(group, start) && respell(group, segment.y) && respell(group, segment.proof);
    if (respelt && proven_has(proven, key, start, &segment))
        return true;
    bool good = verify_segment(group, given, &chain->segments[index]);
    if (good && respelt)
        proven_add(proven, key, start, &segment);
    return good;
}

bool verify_chain(const struct key *key, const struct chain *chain, size_t trusted)
{
    struct proven proven;
    proven_init(&proven);
    bool good = verify_chain_with(&proven, key, chain, trusted);
    proven_free(&proven);
    return good;
}

bool verify_chain_with(struct proven *proven, const struct key *key, const struct chain *chain,
                       size_t trusted)
{
    if (trusted >= chain->count)
        return true;
    /* Longest first, and stop at the first bad proof.  To make us check another, a forger must
     * really have done the longer segments before it. */
    size_t order[CHAIN_MAX_SEGMENTS], count = 0;
    for (size_t i = trusted; i < chain->count; i++) {
        size_t at = count++;
        for (; at && chain->segments[order[at - 1]].iterations < chain->segments[i].iterations;
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    struct form_group group;
    proven_init_group(proven, &group, key);
    bool good = true;
    for (size_t i = 0; good && i < count; i++)
        good = verify_once(proven, &group, key, chain, order[i]);
    form_group_free(&group);
    return good;
}

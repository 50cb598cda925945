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

/* A segment, with its forms decoded.  Several encodings give the same form, so the octets here are
 * those that codec_encode gives, not those that arrived. */
struct statement {
    struct form x, y, proof;
    uint8_t start[FORM_SIZE];
    struct chain_segment segment;
};

/* Call statement_free whatever the result. */
static bool statement_read(struct statement *statement, struct form_group *group,
                           const uint8_t start[FORM_SIZE], const struct chain_segment *segment)
{
    form_init(&statement->x);
    form_init(&statement->y);
    form_init(&statement->proof);
    statement->segment.iterations = segment->iterations;
    if (!codec_decode(group, start, &statement->x) ||
        !codec_decode(group, segment->y, &statement->y) ||
        !codec_decode(group, segment->proof, &statement->proof))
        return false;
    /* The challenge does not depend on the proof, so nodes take one that they could not encode. */
    if (!codec_encode(&statement->proof, statement->segment.proof))
        memcpy(statement->segment.proof, segment->proof, FORM_SIZE);
    return codec_encode(&statement->x, statement->start) &&
           codec_encode(&statement->y, statement->segment.y);
}

static void statement_free(struct statement *statement)
{
    form_free(&statement->x);
    form_free(&statement->y);
    form_free(&statement->proof);
}

/* Overwrites the forms x and proof. */
static bool equation_holds(struct form_group *group, struct statement *statement)
{
    mpz_t challenge, residue;
    mpz_inits(challenge, residue, NULL);
    prime_challenge(challenge, statement->start, statement->segment.y);
    prime_power_of_two(residue, statement->segment.iterations, challenge);
    struct power of_proof, of_x;
    power_init(&of_proof, group, &statement->proof, challenge);
    power_init(&of_x, group, &statement->x, residue);
    mpz_clears(challenge, residue, NULL);

    struct form *product = &statement->proof;
    form_set_identity(group, product);
    for (size_t place = DIGITS; place--;) {
        form_square(group, product);
        apply_digit(group, product, &of_proof, place);
        apply_digit(group, product, &of_x, place);
    }
    power_free(&of_proof);
    power_free(&of_x);
    return form_equal(product, &statement->y);
}

bool verify_segment(struct form_group *group, const uint8_t start[FORM_SIZE],
                    const struct chain_segment *segment)
{
    struct statement statement;
    bool good =
        statement_read(&statement, group, start, segment) && equation_holds(group, &statement);
    statement_free(&statement);
    return good;
}

static bool verify_once(struct proven *proven, struct form_group *group, const struct key *key,
                        const struct chain *chain, size_t index)
{
    const uint8_t *start = chain_start(chain, index);
    if (proven_has(proven, key, start, &chain->segments[index]))
        return true;
    struct statement statement;
    bool good = statement_read(&statement, group, start, &chain->segments[index]);
    if (good && !proven_has(proven, key, statement.start, &statement.segment)) {
        good = equation_holds(group, &statement);
        if (good)
            proven_add(proven, key, statement.start, &statement.segment);
    }
    statement_free(&statement);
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

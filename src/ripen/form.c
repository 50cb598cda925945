#include "ripen/form.h"

#include "ripen/binary.h"
#include "ripen/prime.h"

/* The product of two forms has numbers twice as long as theirs, and reducing it is slow.  Shanks's
 * NUCOMP (for products) and NUDUPL (for squares) never write it out.  They go in three stages:
 *
 *   1. A full GCD gives k, which says what the product's b is.
 *   2. Half of a run of Euclid on a and k does nearly all the reducing.
 *   3. The result is put together from that run's remainders r0, r1 and cofactors y0, y1. */

/* Stage 2 stops here: a little below the fourth root of |D| / 4 leaves least to reduce. */
enum { HALF_WAY_BITS = PRIME_DISCRIMINANT_BITS / 4 - 1 };

#define NUMBERS_OF(g)                                                                              \
    (g)->discriminant, (g)->a1, (g)->a2, (g)->c2, (g)->s, (g)->m, (g)->k, (g)->gcd, (g)->r0,       \
        (g)->r1, (g)->y0, (g)->y1, (g)->m0, (g)->m1, (g)->n0, (g)->n1, (g)->t

void form_group_init_empty(struct form_group *group)
{
    mpz_inits(NUMBERS_OF(group), NULL);
    form_init(&group->odd);
    euclid_table_init(&group->table);
}

void form_group_init(struct form_group *group, const struct key *key)
{
    struct hash seed =
        hash_labelled("UNSEENET-RIPEN-1", span_make(key->octets, KEY_SIZE), SPAN(""));
    form_group_init_empty(group);
    prime_discriminant(group->discriminant, &seed);
}

void form_group_free(struct form_group *group)
{
    mpz_clears(NUMBERS_OF(group), NULL);
    form_free(&group->odd);
}

void form_init(struct form *form)
{
    mpz_inits(form->a, form->b, form->c, NULL);
}

void form_free(struct form *form)
{
    mpz_clears(form->a, form->b, form->c, NULL);
}

void form_set(struct form *form, const struct form *value)
{
    mpz_set(form->a, value->a);
    mpz_set(form->b, value->b);
    mpz_set(form->c, value->c);
}

void form_set_identity(struct form_group *group, struct form *form)
{
    mpz_set_ui(form->a, 1);
    mpz_set_ui(form->b, 1);
    mpz_ui_sub(form->c, 1, group->discriminant);
    mpz_tdiv_q_2exp(form->c, form->c, 2);
}

bool form_is_identity(const struct form *form)
{
    return mpz_cmp_ui(form->a, 1) == 0;
}

bool form_equal(const struct form *f, const struct form *g)
{
    return mpz_cmp(f->a, g->a) == 0 && mpz_cmp(f->b, g->b) == 0;
}

/* Brings b into (-a, a] by adding 2ak. */
static void normalise(struct form_group *group, struct form *form)
{
    if (mpz_cmpabs(form->b, form->a) < 0)
        return;
    mpz_sub(group->k, form->a, form->b);
    mpz_fdiv_q(group->k, group->k, form->a);
    mpz_fdiv_q_2exp(group->k, group->k, 1);
    mpz_mul(group->t, form->a, group->k);
    mpz_add(form->b, form->b, group->t);
    mpz_addmul(form->c, form->b, group->k);
    mpz_add(form->b, form->b, group->t);
}

static void reduce(struct form_group *group, struct form *form)
{
    for (;;) {
        normalise(group, form);
        int order = mpz_cmp(form->a, form->c);
        if (order < 0 || (order == 0 && mpz_sgn(form->b) >= 0))
            return;
        mpz_swap(form->a, form->c);
        mpz_neg(form->b, form->b);
    }
}

bool form_complete(struct form_group *group, struct form *form)
{
    if (mpz_sgn(form->a) <= 0)
        return false;
    mpz_mul(form->c, form->b, form->b);
    mpz_sub(form->c, form->c, group->discriminant);
    mpz_mul_2exp(group->t, form->a, 2);
    mpz_tdiv_qr(form->c, group->t, form->c, group->t);
    if (mpz_sgn(group->t) != 0)
        return false;
    reduce(group, form);
    return true;
}

void form_invert(struct form *form)
{
    /* As D is prime, no other form is its own inverse. */
    if (!form_is_identity(form))
        mpz_neg(form->b, form->b);
}

static void add_signed(mpz_t sum, int sign, const mpz_t term)
{
    if (sign > 0)
        mpz_add(sum, sum, term);
    else
        mpz_sub(sum, sum, term);
}

/* Goes to an equivalent form whose a is odd, as binary_gcd wants, and no smaller.  It is not
 * reduced, but nearly.  A form whose c is too long for that stays as it is. */
static void make_a_odd(struct form *form)
{
    if (mpz_odd_p(form->a) || mpz_sizeinbase(form->c, 2) >= EUCLID_BITS)
        return;
    if (mpz_even_p(form->c)) {
        /* Moves b by 2a toward zero and past it.  c becomes c + a - |b|, which is odd, as b is. */
        int sign = -mpz_sgn(form->b);
        add_signed(form->b, sign, form->a);
        add_signed(form->c, sign, form->b);
        add_signed(form->b, sign, form->a);
    }
    mpz_swap(form->a, form->c);
    mpz_neg(form->b, form->b);
}

/* Sets gcd to that of a and b, and k from 0 to a - 1 such that k b = gcd * m modulo a. */
static void find_k(struct form_group *g, const mpz_t a, const mpz_t b)
{
    if (binary_gcd(g->gcd, g->k, a, b, g->m))
        return;
    euclid_gcd(&g->table, g->gcd, g->t, a, b);
    mpz_mul(g->k, g->t, g->m);
    if (mpz_sgn(b) < 0)
        mpz_neg(g->k, g->k);
    mpz_mod(g->k, g->k, a);
}

void form_square(struct form_group *group, struct form *form)
{
    struct form_group *g = group;
    make_a_odd(form);
    /* k = -c / b modulo a.  The gcd is 1, as a factor of both a and b would divide D. */
    mpz_neg(g->m, form->c);
    find_k(g, form->a, form->b);
    int sign = euclid_partial(&g->table, g->r0, g->r1, g->y0, g->y1, form->a, g->k, HALF_WAY_BITS);

    /* n1 = (b r1 + c y1) / a, and n0 = (y0 n1 - sign b) / y1 */
    mpz_mul(g->t, form->b, g->r1);
    mpz_addmul(g->t, form->c, g->y1);
    mpz_divexact(g->n1, g->t, form->a);
    mpz_mul(g->s, g->y0, g->n1);
    mpz_set(g->t, g->s);
    add_signed(g->t, -sign, form->b);
    mpz_divexact(g->n0, g->t, g->y1);

    /* (r1^2 + y1 n1, sign (2 r0 r1 + y0 n1 + y1 n0), r0^2 + y0 n0) */
    mpz_mul(form->a, g->r1, g->r1);
    mpz_addmul(form->a, g->y1, g->n1);
    mpz_mul(g->m, g->r0, g->r1);
    mpz_add(g->s, g->s, g->m);
    mpz_add(g->t, g->t, g->m);
    mpz_add(form->b, g->s, g->t);
    if (sign < 0)
        mpz_neg(form->b, form->b);
    mpz_mul(form->c, g->r0, g->r0);
    mpz_addmul(form->c, g->y0, g->n0);
    reduce(group, form);
}

/* Stage 1 of a product, where f1 has the larger a.  With s the mean of the two b, m half their
 * difference, and gcd(a1, a2, s) = i a1 + j a2 + h s, it sets k = j m - h c2 modulo a1.  That
 * common factor is first moved out of a1 and a2 and into c2. */
static void start_product(struct form_group *g, const struct form *f1, const struct form *f2)
{
    if (mpz_even_p(f1->a)) {
        form_set(&g->odd, f1);
        make_a_odd(&g->odd);
        f1 = &g->odd;
    }
    mpz_add(g->s, f1->b, f2->b);
    mpz_tdiv_q_2exp(g->s, g->s, 1);
    mpz_sub(g->m, g->s, f2->b);
    mpz_set(g->a1, f1->a);
    mpz_set(g->a2, f2->a);
    mpz_set(g->c2, f2->c);
    find_k(g, g->a1, g->a2);
    if (mpz_cmp_ui(g->gcd, 1) != 0) {
        mpz_gcdext(g->gcd, g->t, g->n0, g->gcd, g->s);
        mpz_mul(g->k, g->k, g->t);
        mpz_submul(g->k, g->n0, g->c2);
        mpz_divexact(g->a1, g->a1, g->gcd);
        mpz_divexact(g->a2, g->a2, g->gcd);
        mpz_mul(g->c2, g->c2, g->gcd);
        mpz_mod(g->k, g->k, g->a1);
    }
}

/* Sets out = (y0 in - sign term) / y1. */
static void other_row(struct form_group *g, mpz_t out, const mpz_t in, int sign, const mpz_t term)
{
    mpz_mul(g->t, g->y0, in);
    add_signed(g->t, -sign, term);
    mpz_divexact(out, g->t, g->y1);
}

void form_multiply(struct form_group *group, struct form *form, const struct form *factor)
{
    struct form_group *g = group;
    if (form_is_identity(form)) {
        form_set(form, factor);
        return;
    }
    if (mpz_cmp(form->a, factor->a) >= 0)
        start_product(g, form, factor);
    else
        start_product(g, factor, form);
    size_t stop = HALF_WAY_BITS + (mpz_sizeinbase(g->a1, 2) - mpz_sizeinbase(g->a2, 2)) / 2;
    int sign = euclid_partial(&g->table, g->r0, g->r1, g->y0, g->y1, g->a1, g->k, stop);

    /* m1 = (a2 r1 - m y1) / a1, and n1 = (s r1 + c2 y1) / a1 */
    mpz_mul(g->t, g->a2, g->r1);
    mpz_submul(g->t, g->m, g->y1);
    mpz_divexact(g->m1, g->t, g->a1);
    mpz_mul(g->t, g->s, g->r1);
    mpz_addmul(g->t, g->c2, g->y1);
    mpz_divexact(g->n1, g->t, g->a1);
    other_row(g, g->m0, g->m1, sign, g->a2);
    other_row(g, g->n0, g->n1, sign, g->s);

    mpz_mul(form->a, g->r1, g->m1);
    mpz_addmul(form->a, g->y1, g->n1);
    mpz_mul(form->b, g->r0, g->m1);
    mpz_addmul(form->b, g->r1, g->m0);
    mpz_addmul(form->b, g->y0, g->n1);
    mpz_addmul(form->b, g->y1, g->n0);
    if (sign < 0)
        mpz_neg(form->b, form->b);
    mpz_mul(form->c, g->r0, g->m0);
    mpz_addmul(form->c, g->y0, g->n0);
    reduce(group, form);
}

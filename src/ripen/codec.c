#include "ripen/codec.h"

#include <string.h>

/* The encoding is an octet of flags, an octet z, and four little-endian fields: a / g, |e| / g, g,
 * and |b| div (a / g) if g > 1.  e is a cofactor for which e b modulo a is about the root of a, and
 * g is gcd(a, e), of z + 1 octets. */

enum { B_NEGATIVE = 0x01, E_NEGATIVE = 0x02, IDENTITY = 0x04, GENERATOR = 0x08 };
enum { A_OCTETS = 64, E_OCTETS = 32, LEADING_BITS = 63 };

struct form_fields {
    mpz_t a, e, g, b_high;
};

static bool put_number(uint8_t **at, size_t len, const mpz_t number)
{
    if (mpz_sizeinbase(number, 256) > len)
        return false;
    memset(*at, 0, len);
    mpz_export(*at, NULL, -1, 1, 0, 0, number);
    *at += len;
    return true;
}

static void get_number(const uint8_t **at, size_t len, mpz_t number)
{
    mpz_import(number, len, -1, 1, 0, 0, *at);
    *at += len;
}

static uint64_t leading_bits(const mpz_t number, size_t shift, mpz_t scratch)
{
    uint64_t word = 0;
    mpz_tdiv_q_2exp(scratch, number, shift);
    mpz_export(&word, NULL, -1, sizeof word, 0, 0, scratch);
    return word;
}

/* How many steps chiavdf takes next.  It judges by leading bits alone and so now and then goes one
 * past the first remainder within the bound.  Nodes refuse any other count. */
static unsigned steps_in_round(const mpz_t r0, const mpz_t r1, const mpz_t bound, mpz_t scratch)
{
    size_t bits = mpz_sizeinbase(mpz_cmp(r0, r1) > 0 ? r0 : r1, 2);
    size_t shift = bits > LEADING_BITS ? bits - LEADING_BITS : 0;
    uint64_t u = leading_bits(r0, shift, scratch), v = leading_bits(r1, shift, scratch);
    uint64_t stop = leading_bits(bound, shift, scratch), p0 = 1, q0 = 0, p1 = 0, q1 = 1;
    unsigned count = 0;
    for (; v > stop; count++) {
        uint64_t rest = u % v, p = p0 + u / v * p1, q = q0 + u / v * q1;
        if (count % 2 ? rest < p || v - rest < q + q1 : rest < q || v - rest < p + p1)
            break;
        u = v, p0 = p1, q0 = q1;
        v = rest, p1 = p, q1 = q;
    }
    return count ? count : 1;
}

static void find_cofactor(mpz_t e, const struct form *form)
{
    mpz_t bound, r0, r1, previous, quotient;
    mpz_inits(bound, r0, r1, previous, quotient, NULL);
    mpz_sqrt(bound, form->a);
    mpz_set(r0, form->a);
    mpz_abs(r1, form->b);
    mpz_set_ui(e, 1);
    while (mpz_cmp(r1, bound) > 0) {
        for (unsigned n = steps_in_round(r0, r1, bound, quotient); n && mpz_sgn(r1); n--) {
            mpz_tdiv_qr(quotient, r0, r0, r1);
            mpz_submul(previous, quotient, e);
            mpz_swap(r0, r1);
            mpz_swap(previous, e);
        }
    }
    mpz_clears(bound, r0, r1, previous, quotient, NULL);
}

/* Looks only at a, which is positive, and b; they need not be reduced. */
bool codec_encode(const struct form *form, uint8_t octets[FORM_SIZE])
{
    if (mpz_cmp_ui(form->b, 1) == 0 && mpz_cmp_ui(form->a, 2) <= 0) {
        memset(octets, 0, FORM_SIZE);
        octets[0] = form_is_identity(form) ? IDENTITY : GENERATOR;
        return true;
    }
    struct form_fields f;
    mpz_inits(f.a, f.e, f.g, f.b_high, NULL);
    find_cofactor(f.e, form);
    mpz_gcd(f.g, form->a, f.e);
    mpz_divexact(f.a, form->a, f.g);
    mpz_divexact(f.e, f.e, f.g);
    if (mpz_cmp_ui(f.g, 1) > 0)
        mpz_tdiv_q(f.b_high, form->b, f.a);
    size_t z = mpz_sizeinbase(f.g, 256) - 1;
    uint8_t *at = octets;
    *at++ = (uint8_t)((mpz_sgn(form->b) < 0) * B_NEGATIVE | (mpz_sgn(f.e) < 0) * E_NEGATIVE);
    *at++ = (uint8_t)z;
    bool fits = z < E_OCTETS && put_number(&at, A_OCTETS - z, f.a) &&
                put_number(&at, E_OCTETS - z, f.e) && put_number(&at, z + 1, f.g) &&
                put_number(&at, z + 1, f.b_high);
    mpz_clears(f.a, f.e, f.g, f.b_high, NULL);
    return fits;
}

static bool read_fields(const uint8_t octets[FORM_SIZE], struct form_fields *f)
{
    const uint8_t *at = octets + 2;
    size_t z = octets[1];
    if (z >= E_OCTETS)
        return false;
    get_number(&at, A_OCTETS - z, f->a);
    get_number(&at, E_OCTETS - z, f->e);
    get_number(&at, z + 1, f->g);
    get_number(&at, z + 1, f->b_high);
    if (octets[0] & E_NEGATIVE)
        mpz_neg(f->e, f->e);
    return mpz_sgn(f->a) && mpz_sgn(f->e) && mpz_sgn(f->g);
}

/* Sets a and |b|.  Modulo a, b^2 = D and so (e b)^2 = e^2 D.  As e b modulo a is below the root of
 * a, an ordinary square root finds it. */
static bool expand(struct form_group *group, const struct form_fields *f, struct form *form)
{
    mpz_mul(form->b, f->e, f->e);
    mpz_mul(form->b, form->b, group->discriminant);
    mpz_mod(form->b, form->b, f->a);
    if (!mpz_root(form->b, form->b, 2) || !mpz_invert(group->t, f->e, f->a))
        return false;
    mpz_mul(form->b, form->b, group->t);
    mpz_mod(form->b, form->b, f->a);
    mpz_addmul(form->b, f->a, f->b_high);
    mpz_mul(form->a, f->a, f->g);
    return true;
}

bool codec_decode(struct form_group *group, const uint8_t octets[FORM_SIZE], struct form *form)
{
    if (octets[0] & (GENERATOR | IDENTITY)) {
        mpz_set_ui(form->a, octets[0] & GENERATOR ? 2 : 1);
        mpz_set_ui(form->b, 1);
        return form_complete(group, form);
    }
    struct form_fields f;
    mpz_inits(f.a, f.e, f.g, f.b_high, NULL);
    bool expanded = read_fields(octets, &f) && expand(group, &f, form);
    mpz_clears(f.a, f.e, f.g, f.b_high, NULL);
    if (octets[0] & B_NEGATIVE)
        mpz_neg(form->b, form->b);
    uint8_t again[FORM_SIZE];
    return expanded && codec_encode(form, again) && memcmp(again, octets, FORM_SIZE) == 0 &&
           form_complete(group, form);
}

/* A packed form is a, then (a + b) div 2, which is never negative.  The bit that the halving drops
 * is not needed, because b is always odd. */

void codec_pack(struct form_group *group, const struct form *form,
                uint8_t octets[CODEC_PACKED_SIZE])
{
    mpz_add(group->t, form->a, form->b);
    mpz_tdiv_q_2exp(group->t, group->t, 1);
    memset(octets, 0, CODEC_PACKED_SIZE);
    mpz_export(octets, NULL, -1, sizeof(uint64_t), -1, 0, form->a);
    mpz_export(octets + A_OCTETS, NULL, -1, sizeof(uint64_t), -1, 0, group->t);
}

bool codec_unpack(struct form_group *group, const uint8_t octets[CODEC_PACKED_SIZE],
                  struct form *form)
{
    const size_t words = A_OCTETS / sizeof(uint64_t);
    mpz_import(form->a, words, -1, sizeof(uint64_t), -1, 0, octets);
    mpz_import(form->b, words, -1, sizeof(uint64_t), -1, 0, octets + A_OCTETS);
    mpz_mul_2exp(form->b, form->b, 1);
    mpz_sub(form->b, form->b, form->a);
    mpz_setbit(form->b, 0);
    return form_complete(group, form);
}

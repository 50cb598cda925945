/* An encoded form, and then octets whose bits lead from it to another. */
#include "fuzz.h"

#include "ripen/codec.h"

#include <string.h>

enum { LONGEST_WALK = 24 };

/* That of the first key in the vectors, whose forms are the seeds. */
static struct form_group *the_group(void)
{
    static struct form_group group;
    static bool ready;
    if (!ready) {
        uint8_t seed[KEY_SEED_SIZE];
        struct key_pair pair;
        memset(seed, 1, sizeof seed);
        key_pair_from_seed(&pair, seed);
        form_group_init(&group, &pair.public);
        ready = true;
    }
    return &group;
}

static void require_sound(struct form_group *group, const struct form *form)
{
    uint8_t encoded[FORM_SIZE], packed[CODEC_PACKED_SIZE];
    struct form again, square;
    form_init(&again);
    form_init(&square);
    mpz_mul(again.a, form->a, form->c);
    mpz_mul_si(again.a, again.a, -4);
    mpz_addmul(again.a, form->b, form->b);
    FUZZ_REQUIRE(mpz_cmp(again.a, group->discriminant) == 0);
    FUZZ_REQUIRE(mpz_cmpabs(form->b, form->a) <= 0 && mpz_cmp(form->a, form->c) <= 0);

    FUZZ_REQUIRE(codec_encode(form, encoded) && codec_decode(group, encoded, &again));
    FUZZ_REQUIRE(form_equal(form, &again));
    codec_pack(group, form, packed);
    FUZZ_REQUIRE(codec_unpack(group, packed, &again) && form_equal(form, &again));

    form_set(&square, form);
    form_square(group, &square);
    form_invert(&again);
    form_multiply(group, &square, &again);
    FUZZ_REQUIRE(form_equal(&square, form));
    form_free(&again);
    form_free(&square);
}

static void walk(struct form_group *group, const struct form *start, struct span steps)
{
    struct form form;
    form_init(&form);
    form_set(&form, start);
    for (size_t bit = 0; bit < 8 * steps.len; bit++)
        if ((uint8_t)steps.data[bit / 8] >> bit % 8 & 1)
            form_multiply(group, &form, start);
        else
            form_square(group, &form);
    require_sound(group, &form);
    form_free(&form);
}

void fuzz_form(struct span input)
{
    struct form_group *group = the_group();
    const uint8_t *octets = (const uint8_t *)input.data;
    struct form form;
    form_init(&form);
    if (input.len >= FORM_SIZE && codec_decode(group, octets, &form)) {
        require_sound(group, &form);
        walk(group, &form, span_head(span_skip(input, FORM_SIZE), LONGEST_WALK));
    }
    if (input.len >= CODEC_PACKED_SIZE && codec_unpack(group, octets, &form))
        require_sound(group, &form);
    form_free(&form);
}

#include "unit.h"

#include "base/encoding.h"
#include "ripen/binary.h"
#include "ripen/euclid.h"
#include "ripen/fermat.h"
#include "ripen/prime.h"
#include "ripen/prover.h"
#include "ripen/verify.h"

#include <string.h>

static json_t *vectors;
static struct form_group group;
static struct form form;
static gmp_randstate_t chance;

static const char *text_in(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    ck_assert_ptr_nonnull(text);
    return text;
}

static void octets_in(const json_t *object, const char *name, uint8_t *octets, size_t len)
{
    ck_assert(encoding_from_hex(span_of(text_in(object, name)), octets, len));
}

static void assert_number(const mpz_t actual, const json_t *object, const char *name)
{
    char text[400];
    gmp_snprintf(text, sizeof text, "%Zd", actual);
    ck_assert_str_eq(text, text_in(object, name));
}

static void assert_octets(const uint8_t actual[FORM_SIZE], const json_t *object, const char *name)
{
    uint8_t expected[FORM_SIZE];
    octets_in(object, name, expected, FORM_SIZE);
    ck_assert_mem_eq(actual, expected, FORM_SIZE);
}

static void set_up(void)
{
    vectors = json_load_file(VECTORS "/vdf.json", 0, NULL);
    form_group_init(&group, &(struct key){{0}});
    form_init(&form);
    gmp_randinit_default(chance);
}

static void tear_down(void)
{
    json_decref(vectors);
    form_group_free(&group);
    form_free(&form);
    gmp_randclear(chance);
}

/* Calls check on each vector of a list, in the group of the vector's key. */
static void each_vector(const char *list, void (*check)(const json_t *vector))
{
    const json_t *all = json_object_get(vectors, list), *keys = json_object_get(vectors, "keys");
    ck_assert_uint_gt(json_array_size(all), 0);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *vector = json_array_get(all, i);
        size_t key = (size_t)json_integer_value(json_object_get(vector, "key"));
        mpz_set_str(group.discriminant, text_in(json_array_get(keys, key), "discriminant"), 10);
        check(vector);
    }
}

static void check_key(const json_t *vector)
{
    struct key key;
    struct form_group own;
    octets_in(vector, "public_key", key.octets, KEY_SIZE);
    form_group_init(&own, &key);
    assert_number(own.discriminant, vector, "discriminant");
    form_group_free(&own);
}

static void check_seed(const json_t *vector)
{
    struct hash seed;
    octets_in(vector, "seed", seed.octets, HASH_SIZE);
    prime_discriminant(form.a, &seed);
    assert_number(form.a, vector, "discriminant");
}

static void check_challenge(const json_t *vector)
{
    uint8_t x[FORM_SIZE], y[FORM_SIZE];
    octets_in(vector, "x", x, FORM_SIZE);
    octets_in(vector, "y", y, FORM_SIZE);
    ck_assert(codec_decode(&group, x, &form) && codec_encode(&form, x));
    ck_assert(codec_decode(&group, y, &form) && codec_encode(&form, y));
    prime_challenge(form.a, x, y);
    assert_number(form.a, vector, "B");
}

/* Long runs of ones and zeros give the largest sums and the longest carries. */
static void compare_fermat_with_gmp(size_t lanes)
{
    gmp_randstate_t chance;
    mpz_t numbers[FERMAT_MAX_LANES], two, power;
    gmp_randinit_default(chance);
    mpz_init_set_ui(two, 2);
    mpz_init(power);
    for (size_t i = 0; i < lanes; i++)
        mpz_init(numbers[i]);
    for (size_t round = 0; round < 3 * lanes; round++) {
        bool composite[FERMAT_MAX_LANES];
        for (size_t i = 0; i < lanes; i++) {
            mpz_rrandomb(numbers[i], chance, FERMAT_BITS);
            mpz_setbit(numbers[i], 0);
        }
        /* A prime in each lane by turns: with such runs, at random, or the largest of this size. */
        mpz_ptr prime = numbers[round % lanes];
        mpz_set_ui(power, 106);
        if (round < 2 * lanes)
            (round < lanes ? mpz_rrandomb : mpz_urandomb)(power, chance, FERMAT_BITS - 1);
        mpz_ui_pow_ui(prime, 2, FERMAT_BITS);
        mpz_sub(prime, prime, power);
        mpz_nextprime(prime, prime);
        fermat_test(lanes, numbers, composite);
        for (size_t i = 0; i < lanes; i++) {
            mpz_powm(power, two, numbers[i], numbers[i]);
            ck_assert_int_eq(composite[i], mpz_cmp(power, two) != 0);
        }
    }
    for (size_t i = 0; i < lanes; i++)
        mpz_clear(numbers[i]);
    mpz_clears(two, power, NULL);
    gmp_randclear(chance);
}

/* With one lane, the only number is the prime, which must pass. */
START_TEST(the_fermat_test_agrees_with_gmp)
{
    compare_fermat_with_gmp(1);
    for (size_t lanes = 4; lanes <= fermat_lanes(); lanes *= 2)
        compare_fermat_with_gmp(lanes);
}
END_TEST

START_TEST(hashes_give_the_primes_of_the_vectors)
{
    each_vector("keys", check_key);
    each_vector("seeds", check_seed);
    each_vector("challenges", check_challenge);
}
END_TEST

static void check_form(const json_t *vector)
{
    uint8_t octets[FORM_SIZE], packed[CODEC_PACKED_SIZE];
    octets_in(vector, "bytes", octets, FORM_SIZE);
    ck_assert(codec_decode(&group, octets, &form));
    codec_pack(&group, &form, packed);
    ck_assert(codec_unpack(&group, packed, &form));
    assert_number(form.a, vector, "a");
    assert_number(form.b, vector, "b");
    memset(octets, 0xff, FORM_SIZE);
    ck_assert(codec_encode(&form, octets));
    assert_octets(octets, vector, "bytes");
}

static void check_odd_encoding(const json_t *vector)
{
    uint8_t octets[FORM_SIZE];
    octets_in(vector, "bytes", octets, FORM_SIZE);
    bool decoded = codec_decode(&group, octets, &form);
    ck_assert_str_eq(decoded ? "ok" : "error", text_in(vector, "result"));
    if (decoded) {
        ck_assert(codec_encode(&form, octets));
        assert_octets(octets, vector, "canonical");
    }
}

START_TEST(forms_are_encoded_as_in_the_vectors)
{
    each_vector("forms", check_form);
    each_vector("odd_encodings", check_odd_encoding);
}
END_TEST

static struct chain_segment segment_in(const json_t *vector, uint8_t x[FORM_SIZE])
{
    struct chain_segment segment = {.iterations = json_integer_value(json_object_get(vector, "t"))};
    octets_in(vector, "x", x, FORM_SIZE);
    octets_in(vector, "y", segment.y, FORM_SIZE);
    octets_in(vector, "pi", segment.proof, FORM_SIZE);
    return segment;
}

static void check_verdict(const json_t *vector)
{
    uint8_t x[FORM_SIZE];
    struct chain_segment segment = segment_in(vector, x);
    bool expected = json_is_true(json_object_get(vector, "result"));
    ck_assert_msg(verify_segment(&group, x, &segment) == expected, "%s", text_in(vector, "note"));
}

START_TEST(segments_get_the_verdicts_of_the_vectors)
{
    each_vector("segments", check_verdict);
    each_vector("invalid_segments", check_verdict);
    each_vector("odd_segments", check_verdict);
}
END_TEST

/* One prover starts, and another takes over from its records after so many steps. */
static void prove_in_relay(const json_t *vector, size_t max_checkpoints, size_t first_steps)
{
    uint8_t x[FORM_SIZE], record[PROVER_RECORD_SIZE];
    struct chain_segment segment = segment_in(vector, x), made;
    struct prover *first = prover_new(&group, x, segment.iterations, max_checkpoints);
    struct prover *second = prover_new(&group, x, segment.iterations, max_checkpoints);
    while (first_steps-- && !prover_done(first)) {
        prover_step(first, record);
        ck_assert(prover_restore(second, record));
    }
    while (!prover_done(second))
        prover_step(second, record);
    ck_assert(!prover_restore(second, record));
    ck_assert(prover_finish(second, &made));
    ck_assert_mem_eq(&made, &segment, sizeof made);
    ck_assert(prover_progress(second) == 1);
    prover_free(first);
    prover_free(second);
}

/* With few checkpoints a short segment has many rows, as long ones always do. */
static void check_proof(const json_t *vector)
{
    json_int_t iterations = json_integer_value(json_object_get(vector, "t"));
    if (iterations <= 1 << 16)
        prove_in_relay(vector, PROVER_CHECKPOINTS, 10);
    for (size_t checkpoints = 1; iterations < 2000 && checkpoints < 100; checkpoints *= 4)
        prove_in_relay(vector, checkpoints, checkpoints + 2);
}

START_TEST(proofs_equal_those_of_the_vectors)
{
    each_vector("segments", check_proof);
}
END_TEST

/* Long runs of ones and zeros give the large quotients and near ties that random forms lack. */
START_TEST(euclid_keeps_its_invariants_on_awkward_numbers)
{
    mpz_t a, b, r0, r1, y0, y1, t;
    mpz_inits(a, b, r0, r1, y0, y1, t, NULL);
    bool sound = true;
    for (int i = 0; sound && i < 30000; i++) {
        mpz_rrandomb(a, chance, i % 2 ? EUCLID_BITS : 1 + gmp_urandomm_ui(chance, EUCLID_BITS));
        mpz_rrandomb(b, chance, i % 3 ? EUCLID_BITS : gmp_urandomm_ui(chance, EUCLID_BITS));
        euclid_gcd(&group.table, r0, y0, a, b);
        mpz_gcd(t, a, b);
        mpz_mul(y0, y0, b);
        sound = mpz_cmp(r0, t) == 0 && mpz_congruent_p(y0, r0, a);

        size_t bits = 1 + gmp_urandomm_ui(chance, EUCLID_BITS);
        int sign = euclid_partial(&group.table, r0, r1, y0, y1, a, b, bits);
        mpz_mul(t, r1, y0);
        mpz_submul(t, r0, y1);
        mpz_mul_si(t, t, sign);
        mpz_mul(y0, y0, b);
        mpz_mul(y1, y1, b);
        sound = sound && mpz_cmp(t, a) == 0 && mpz_sizeinbase(r1, 2) <= bits &&
                mpz_congruent_p(y0, r0, a) && mpz_congruent_p(y1, r1, a);
    }
    ck_assert(sound);
    mpz_clears(a, b, r0, r1, y0, y1, t, NULL);
}
END_TEST

/* How many of 10,000 cases binary_gcd declines.  It must get the others right. */
static int declined_among(void (*draw)(mpz_t, gmp_randstate_t, mp_bitcnt_t), bool any_size)
{
    mpz_t n[3], gcd, k, t;
    mpz_inits(n[0], n[1], n[2], gcd, k, t, NULL);
    int declined = 0;
    bool sound = true;
    for (int i = 0; sound && i < 10000; i++) {
        for (int j = 0; j < 3; j++) {
            bool full = !any_size || gmp_urandomm_ui(chance, 2);
            draw(n[j], chance, full ? EUCLID_BITS : gmp_urandomm_ui(chance, EUCLID_BITS));
            if (j && gmp_urandomm_ui(chance, 2))
                mpz_neg(n[j], n[j]);
        }
        mpz_setbit(n[0], 0);
        if (!binary_gcd(gcd, k, n[0], n[1], n[2])) {
            declined++;
            continue;
        }
        mpz_gcd(t, n[0], n[1]);
        sound = mpz_cmp(gcd, t) == 0 && mpz_sgn(k) >= 0 && mpz_cmp(k, n[0]) < 0;
        mpz_mul(k, k, n[1]);
        mpz_mul(t, t, n[2]);
        sound = sound && mpz_congruent_p(k, t, n[0]);
    }
    ck_assert(sound);
    mpz_clears(n[0], n[1], n[2], gcd, k, t, NULL);
    return declined;
}

START_TEST(the_binary_gcd_is_right_or_declines)
{
    ck_assert_int_lt(declined_among(mpz_urandomb, false), GMP_NUMB_BITS == 64 ? 20 : 3000);
    ck_assert_int_lt(declined_among(mpz_urandomb, true), 3000);
    int awkward = declined_among(mpz_rrandomb, true);
    ck_assert(awkward > 0 && awkward < 9000);
}
END_TEST

START_TEST(products_obey_the_group_laws)
{
    struct form product, inverse;
    form_init(&product);
    form_init(&inverse);
    ck_assert(codec_decode(&group, (uint8_t[FORM_SIZE]){0x08}, &form));
    for (int i = 0; i < 300; i++) {
        form_set(&inverse, &form);
        form_invert(&inverse);
        form_set(&product, &form);
        form_multiply(&group, &product, &product);
        form_square(&group, &form);
        ck_assert(form_equal(&product, &form));
        form_multiply(&group, &product, &inverse);
        form_multiply(&group, &product, &inverse);
        ck_assert(form_is_identity(&product));
    }
    form_free(&product);
    form_free(&inverse);
}
END_TEST

static void check_damage(const json_t *vector)
{
    uint8_t octets[FORM_SIZE], packed[CODEC_PACKED_SIZE];
    struct form original;
    form_init(&original);
    octets_in(vector, "bytes", octets, FORM_SIZE);
    ck_assert(codec_decode(&group, octets, &original));
    codec_pack(&group, &original, packed);
    bool special = octets[0] & 0x0c, noticed = true;
    for (size_t bit = 0; !special && bit < (size_t)8 * FORM_SIZE; bit++) {
        octets[bit / 8] ^= 1 << bit % 8;
        /* The sign and the high part of b, and the flags, lead to other valid encodings. */
        if (codec_decode(&group, octets, &form))
            noticed &=
                bit < 8 || bit / 8 >= FORM_SIZE - 1U - octets[1] || !form_equal(&form, &original);
        octets[bit / 8] ^= 1 << bit % 8;
    }
    for (size_t bit = 0; mpz_size(original.a) > 1 && bit < 8 * sizeof packed; bit++) {
        packed[bit / 8] ^= 1 << bit % 8;
        noticed &= !codec_unpack(&group, packed, &form) || form_equal(&form, &original);
        packed[bit / 8] ^= 1 << bit % 8;
    }
    ck_assert_msg(noticed, "%s", text_in(vector, "note"));
    form_free(&original);
}

START_TEST(a_flipped_bit_is_noticed)
{
    each_vector("forms", check_damage);
}
END_TEST

UNIT_CASE(ripen)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_fermat_test_agrees_with_gmp);
    tcase_add_test(tests, hashes_give_the_primes_of_the_vectors);
    tcase_add_test(tests, forms_are_encoded_as_in_the_vectors);
    tcase_add_test(tests, segments_get_the_verdicts_of_the_vectors);
    tcase_add_test(tests, proofs_equal_those_of_the_vectors);
    tcase_add_test(tests, euclid_keeps_its_invariants_on_awkward_numbers);
    tcase_add_test(tests, the_binary_gcd_is_right_or_declines);
    tcase_add_test(tests, products_obey_the_group_laws);
    tcase_add_test(tests, a_flipped_bit_is_noticed);
}

#include "unit.h"

#include "base/encoding.h"
#include "identity/reading_key.h"
#include "private/epoch.h"
#include "private/inner.h"
#include "private/plain.h"

static struct key_pair pair_of(uint8_t octet)
{
    uint8_t seed[KEY_SEED_SIZE];
    struct key_pair pair;
    memset(seed, octet, sizeof seed);
    key_pair_from_seed(&pair, seed);
    return pair;
}

START_TEST(epoch_keys_are_the_references)
{
    struct key_pair zeros = pair_of(0);
    ck_assert_str_eq(epoch_tag(SPAN("test.club@ehx2am3z6yvozetd"), 1, &zeros.public).text,
                     "azxufx7bgadghkp3");
    uint8_t secret[EPOCH_SECRET_SIZE];
    for (size_t i = 0; i < sizeof secret; i++)
        secret[i] = (uint8_t)i;
    struct epoch_keys keys;
    struct buf hex = {0};
    epoch_from_secret(&keys, 1, secret);
    encoding_add_hex(&hex, &keys.cipher, 8);
    assert_span(buf_span(&hex), "1069ba9b26d990a7");
    ck_assert(
        span_starts(span_of(key_format(&keys.member.public).text), "ed25519:gi7dckzoldo4q5kc"));
    buf_free(&hex);
}
END_TEST

START_TEST(a_senders_signature_holds_only_for_its_inbox_key_and_text)
{
    struct key_pair sender = pair_of(1), one_time = pair_of(2), other = pair_of(3);
    struct key_text right = key_format(&one_time.public), wrong = key_format(&other.public);
    struct buf text = {0};
    buf_add_text(&text, "From: Bo\r\nSubject: Hej\r\n\r\nText\r\n");
    struct article inner, outer = {.group = SPAN("inbox@a"), .author_key = span_of(right.text)};
    struct key found;
    ck_assert(inner_parse(buf_span(&text), &inner));
    ck_assert_int_eq(inner_verify(&inner, &outer, &found), INNER_ANONYMOUS);

    inner_sign(&text, "inbox@a", &one_time.public, &sender);
    ck_assert(inner_parse(buf_span(&text), &inner));
    ck_assert_int_eq(inner_verify(&inner, &outer, &found), INNER_SIGNED);
    ck_assert(key_equal(&found, &sender.public));
    struct article moved = outer, lifted = outer;
    moved.group = SPAN("inbox@b");
    lifted.author_key = span_of(wrong.text);
    ck_assert_int_eq(inner_verify(&inner, &moved, &found), INNER_FORGED);
    ck_assert_int_eq(inner_verify(&inner, &lifted, &found), INNER_FORGED);
    text.data[text.len - 3]++;
    ck_assert_int_eq(inner_verify(&inner, &outer, &found), INNER_FORGED);
    buf_free(&text);
}
END_TEST

START_TEST(an_inner_article_cannot_name_its_author_or_act_as_a_control)
{
    struct key_pair victim = pair_of(1);
    struct buf text = {0}, plain = {0};
    buf_printf(&text, "From: Bo\r\nauthor-key: %s\r\nControl: manifest\r\nSubject: S\r\n\r\n",
               key_format(&victim.public).text);
    struct article inner, opened,
        outer = {.group = SPAN("inbox@a"), .encrypted = SPAN("sealedbox")};
    ck_assert(inner_parse(buf_span(&text), &inner));
    plain_add(&plain, &outer, &inner, NULL);
    ck_assert(plain_parse(buf_span(&plain), &opened));
    ck_assert(!opened.author_key.data && !opened.from.data && opened.kind == KIND_POST);
    assert_span(opened.subject, "S");
    buf_free(&text);
    buf_free(&plain);
}
END_TEST

START_TEST(stored_text_opens_only_whole_and_with_its_reading_key)
{
    struct key_pair user = pair_of(1), stranger = pair_of(2);
    struct reading_key *ours = reading_key_of(&user), *theirs = reading_key_of(&stranger);
    struct buf stored = {0}, text = {0};
    reading_key_encrypt(&stored, SPAN("words"), ours);
    ck_assert(!reading_key_open(&text, buf_span(&stored), theirs));
    for (size_t cut = 0; cut < stored.len; cut++)
        ck_assert(!reading_key_open(&text, span_head(buf_span(&stored), cut), ours));
    ck_assert(reading_key_open(&text, buf_span(&stored), ours));
    assert_span(buf_span(&text), "words");
    buf_free(&stored);
    buf_free(&text);
    reading_key_free(ours);
    reading_key_free(theirs);
}
END_TEST

UNIT_CASE(private)
{
    tcase_add_test(tests, epoch_keys_are_the_references);
    tcase_add_test(tests, a_senders_signature_holds_only_for_its_inbox_key_and_text);
    tcase_add_test(tests, an_inner_article_cannot_name_its_author_or_act_as_a_control);
    tcase_add_test(tests, stored_text_opens_only_whole_and_with_its_reading_key);
}

#include "unit.h"

#include "base/encoding.h"
#include "crypto/postage.h"
#include "crypto/vault.h"

START_TEST(stamps_are_the_references)
{
    static const struct {
        int bits;
        const char *stamp;
    } cases[] = {{0, "sha256; bits=0; nonce=AA"},
                 {3, "sha256; bits=3; nonce=AQ"},
                 {12, "sha256; bits=12; nonce=I6Q"},
                 {19, "sha256; bits=19; nonce=AiUs"}};
    struct hash digest = hash_of(SPAN("article"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf stamp = {0};
        postage_mint(&stamp, &digest, cases[i].bits);
        assert_span(buf_span(&stamp), cases[i].stamp);
        ck_assert_int_eq(postage_worth(buf_span(&stamp), &digest), cases[i].bits);
        buf_free(&stamp);
    }
    ck_assert_int_eq(postage_worth(SPAN("sha256;bits=018;nonce=AiUs"), &digest), 18);
    ck_assert_int_eq(postage_worth(SPAN("sha256; bits=19; nonce=I6Q"), &digest), POSTAGE_UNSOUND);
}
END_TEST

/* The official library's, with its least cost: "secret" under "rødgrød". */
static const char official[] = "VU5TVkFVTFQxAAAAAQAAAAjBgF85ZYz448MO-UIOxbLQ4qVa2vStZSIxR1FLmSDEbO"
                               "IgfdlbQGS1TofDysNb61YG2KG9ZOT_eMxpf5B1aA";

static int status_of(struct span vault, const char *passphrase)
{
    struct secret secret = {0};
    struct error error = {0};
    if (vault_open(vault, span_of(passphrase), &secret, &error))
        assert_span(secret_span(&secret), "secret");
    secret_free(&secret);
    return error.status;
}

START_TEST(a_vault_opens_only_whole_and_with_its_passphrase)
{
    uint8_t vault[100];
    size_t len;
    ck_assert(encoding_from_base64(span_of(official), vault, sizeof vault, &len));
    ck_assert_int_eq(status_of(span_make(vault, len), "rødgrød"), EX_OK);
    ck_assert_int_eq(status_of(span_make(vault, len), "rodgrod"), EX_NOPERM);
    for (size_t cut = 0; cut < len; cut++)
        ck_assert_int_ne(status_of(span_make(vault, cut), "rødgrød"), EX_OK);
    const size_t version_passes_and_memory[] = {8, 9, 13};
    for (size_t i = 0; i < COUNT_OF(version_passes_and_memory); i++) {
        vault[version_passes_and_memory[i]]++;
        ck_assert_int_eq(status_of(span_make(vault, len), "rødgrød"), EX_DATAERR);
        vault[version_passes_and_memory[i]]--;
    }
}
END_TEST

START_TEST(each_sealing_differs_and_opens)
{
    struct buf first = {0}, second = {0};
    struct error error;
    ck_assert(vault_seal(&first, SPAN("secret"), SPAN("word"), &error));
    ck_assert(vault_seal(&second, SPAN("secret"), SPAN("word"), &error));
    ck_assert(!span_equal(buf_span(&first), buf_span(&second)));
    ck_assert_int_eq(status_of(buf_span(&first), "word"), EX_OK);
    buf_free(&first);
    buf_free(&second);
}
END_TEST

UNIT_CASE(crypto)
{
    tcase_add_test(tests, stamps_are_the_references);
    tcase_add_test(tests, a_vault_opens_only_whole_and_with_its_passphrase);
    tcase_add_test(tests, each_sealing_differs_and_opens);
}

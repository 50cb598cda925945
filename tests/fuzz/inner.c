/* The inner article of a private message, which anybody can seal to us. */
#include "fuzz.h"

#include "private/inner.h"
#include "private/plain.h"
#include "private/sealed.h"

static void require_only_checked_claims(const struct article *outer, const struct article *inner,
                                        const struct key *sender)
{
    struct buf text = {0};
    struct article opened;
    plain_add(&text, outer, inner, sender);
    FUZZ_REQUIRE(plain_parse(buf_span(&text), &opened));
    FUZZ_REQUIRE(msgid_equal(&opened.id, &outer->id) && opened.date == outer->date);
    FUZZ_REQUIRE(span_equal(opened.group, outer->group) && span_equal(opened.body, inner->body));
    FUZZ_REQUIRE(!opened.control.data && !opened.encrypted.data && !opened.blobs.data);
    FUZZ_REQUIRE(sender ? key_equal(&opened.author, sender)
                        : !opened.author_key.data && !opened.from.data);
    buf_free(&text);
}

void fuzz_inner(struct span input)
{
    static const uint8_t seed[KEY_SEED_SIZE] = {1};
    struct key_pair pair;
    struct key sender;
    key_pair_from_seed(&pair, seed);
    struct key_text one_time = key_format(&pair.public);
    struct article inner, outer = {.group = SPAN("inbox@aaaaaaaaaaaaaaaa"),
                                   .author_key = span_of(one_time.text),
                                   .encrypted = SPAN("sealedbox2"),
                                   .body = input,
                                   .date = 1800000000};
    struct box_key reader = {0};
    struct buf text = {0};
    FUZZ_REQUIRE(!sealed_open(&text, &outer, &reader) && !text.len);
    buf_free(&text);
    if (!inner_parse(input, &inner))
        return;
    /* No seed was signed for this inbox. */
    FUZZ_REQUIRE(inner_verify(&inner, &outer, &sender) != INNER_SIGNED);
    require_only_checked_claims(&outer, &inner, NULL);
    outer.encrypted = SPAN("xchacha20poly1305; epoch=1");
    require_only_checked_claims(&outer, &inner, &pair.public);
}

/* The next public step of a claim to a council (UN-RFC 0054 section 8): the commit, or the reveal.
 * Which one is decided as it is sent, since a commit that was not revealed in time needs another.
 */
#include "draft/claiming.h"

#include "article/build.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/encoding.h"

#include <sodium.h>

/* The draft keeps it until the commit is taken, and is saved before that is offered. */
static void draw_nonce(struct queued *queued, uint8_t nonce[CLAIM_NONCE_SIZE])
{
    struct buf hex = {0};
    randombytes_buf(nonce, CLAIM_NONCE_SIZE);
    encoding_add_hex(&hex, nonce, CLAIM_NONCE_SIZE);
    json_decref(queued->state);
    queued->state = mem_checked(json_pack("{ss}", "nonce", buf_text(&hex)));
    buf_free(&hex);
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct claim claim;
    enum claim_stage stage;
    enum send_result result = claiming_look_up(sending, CLAIM_POST, &claim, &stage, error);
    if (result != SEND_OK)
        return result;
    if (stage == CLAIM_COMMITTED)
        return SEND_WAITING(error, "by the peer's clock, its commit is not yet an hour old");
    bool reveals = stage == CLAIM_TO_REVEAL;
    struct buf text = {0};
    build_add_header(&text, "Newsgroups", article_ours(buf_span(&sending->text)).group);
    buf_printf(&text,
               "Subject: %s%s\r\nContent-Type: application/json\r\nMessage-Kind: post\r\n\r\n",
               reveals ? "reveal " : "commit", reveals ? msgid_format(&claim.commit).text : "");
    if (reveals) {
        claims_add_reveal(&text, &claim, &sending->author->public);
    } else {
        draw_nonce(sending->queued, claim.nonce);
        claims_add_commit(&text, &claim);
    }
    buf_add_text(&text, "\r\n");
    build_sign(raw, buf_span(&text), sending->name, sending->now, sending->author);
    buf_free(&text);
    return SEND_OK;
}

/* The user may have withdrawn the claim since. */
static enum send_result review(struct sending *sending, struct error *error)
{
    struct claim claim;
    enum claim_stage stage;
    return claiming_look_up(sending, CLAIM_POST, &claim, &stage, error);
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    uint8_t nonce[CLAIM_NONCE_SIZE];
    if (!span_is(article_ours(buf_span(&sending->queued->article)).subject, "commit"))
        return claiming_record(sending, NULL, error);
    if (!encoding_from_hex(json_member_span(sending->queued->state, "nonce"), nonce, sizeof nonce))
        return SEND_REMAKE;
    return claiming_record(sending, nonce, error);
}

const struct draft_kind kind_claim = {
    .name = "claim",
    .label = "claim of a name",
    .is_upkeep = true,
    .review = review,
    .make = make,
    .finish = finish,
};

const struct composer composer_claim = {0};

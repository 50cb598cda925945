/* A private message (UN-RFC 0009).  Its draft is a post whose Newsgroups is the recipient's inbox.
 * The push fetches that inbox's manifest, for the key to seal to. */
#include "draft/kinds.h"

#include "article/build.h"
#include "draft/addressing.h"
#include "draft/padding.h"
#include "draft/sealing.h"
#include "files/describe.h"
#include "private/inner.h"
#include "private/mailbox.h"
#include "private/sealed.h"
#include "rules/fees.h"

static bool compose(struct composition *c, struct error *error)
{
    if (!addressing_check(c, error) || !addressing_resolve(c, error) || !compose_message(c, error))
        return false;
    addressees_set(&c->draft, &c->addressees);
    return true;
}

static bool seal(const struct config *config, const struct reading_key *key, struct span text,
                 struct queued *queued, struct error *error)
{
    if (!sealing_seal(config, key, text, queued, error))
        return false;
    build_set_header(&queued->text, "Newsgroups", SPAN(MAILBOX_GROUP));
    return true;
}

static enum send_result unseal(struct sending *sending, struct error *error)
{
    enum send_result result = sealing_unseal(sending, error);
    if (result == SEND_OK && !queued_open_article(sending->queued, sending->author))
        return SEND_REFUSED(error, "its signed article is damaged, and a node may have it");
    return result;
}

/* The chain is the one in the spool: asking the peer for it would tell who is writing. */
static bool add_inner(struct buf *inner, const struct sending *sending, const struct article *draft,
                      struct error *error)
{
    const struct key *author = &sending->author->public;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return false;
    const struct chain *chain = fees_held_chain(spool, author);
    struct buf point = {0};
    if (chain && chain_level(chain_iterations(chain)) != CHAIN_UNRIPE)
        chain_add_point(&point, chain);
    inner_add(inner, draft, span_of(sending->name), true);
    build_set_header(inner, "Reply-Inbox", span_of(group_id_make("inbox", author).text));
    build_set_header(inner, "Key-Ripening", span_make(point.data, point.len));
    buf_free(&point);
    return spool_close(spool, error);
}

static enum send_result seal_to(struct sending *sending, const char *inbox,
                                const struct manifest *manifest, struct buf *raw,
                                struct error *error)
{
    const json_t *rule = json_object_get(manifest->json, "attachments");
    enum send_result result = describe_check(buf_span(&sending->text), rule, error)
                                  ? padding_fit(sending, rule, error)
                                  : SEND_REFUSE;
    if (result != SEND_OK)
        return result;
    struct article draft = article_ours(buf_span(&sending->text));
    struct key_pair one_time;
    struct buf inner = {0}, outer = {0};
    if (!add_inner(&inner, sending, &draft, error)) {
        buf_free(&inner);
        return SEND_STOP;
    }
    key_pair_generate(&one_time);
    inner_sign(&inner, inbox, &one_time.public, sending->author);
    bool sealed = sealed_add_draft(&outer, inbox, manifest, buf_span(&inner), &draft,
                                   sending->takes_sealedbox2 ? &sending->author->public : NULL);
    if (sealed)
        build_sign(raw, buf_span(&outer), NULL, sending->now, &one_time);
    sending->min_pow = manifest->min_pow;
    key_pair_wipe(&one_time);
    buf_free(&inner);
    buf_free(&outer);
    return sealed ? SEND_OK : SEND_REFUSED(error, "nothing can be sealed to the recipient's key");
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    char *inbox = span_dup(article_ours(buf_span(&sending->text)).group);
    struct buf fetched = {0};
    struct manifest *manifest;
    enum send_result result = SEND_STOP;
    if (sending->fetch_manifest(sending->peer, inbox, &fetched, &manifest, error))
        result = manifest && manifest->type == GROUP_INBOX && manifest->expires > sending->now
                     ? seal_to(sending, inbox, manifest, raw, error)
                     : SEND_REFUSED(error, "the recipient has no inbox, as far as the peer knows");
    manifest_free(manifest);
    buf_free(&fetched);
    free(inbox);
    return result;
}

/* An inbox takes "teambox" only while it has readers, and nothing else then (UN-RFC 0047 section
 * 5).  That may have changed since the message was sealed. */
static enum send_result reconsider(struct sending *sending, struct span answer, struct error *error)
{
    if (!span_starts(answer, "permission"))
        return SEND_REFUSE;
    struct article refused = article_ours(buf_span(&sending->queued->article));
    char *inbox = span_dup(refused.group);
    struct buf fetched = {0};
    struct manifest *manifest;
    enum send_result result = SEND_STOP;
    if (sending->fetch_manifest(sending->peer, inbox, &fetched, &manifest, error))
        result = manifest && (manifest->readers.count > 0) != span_is(refused.encrypted, "teambox")
                     ? SEND_REMAKE
                     : SEND_REFUSE;
    manifest_free(manifest);
    buf_free(&fetched);
    free(inbox);
    return result;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    struct article outer = article_ours(buf_span(&sending->queued->article));
    struct buf text = {0};
    inner_add(&text, &draft, span_of(sending->name), true);
    struct article inner = article_ours(buf_span(&text));
    bool kept =
        mailbox_keep_sent(sending->config->state_dir, sending->author, &outer, &inner, error);
    buf_free(&text);
    return send_or_stop(kept);
}

const struct draft_kind kind_mail = {
    .name = "mail",
    .label = "private message",
    .signer = SIGNER_ONE_TIME,
    .goes_apart = true,
    .seal = seal,
    .unseal = unseal,
    .make = make,
    .reconsider = reconsider,
    .finish = finish,
};

const struct composer composer_mail = {
    .is_editable = true,
    .claims = addressing_is_private,
    .compose = compose,
    .check = sealing_check_size,
};

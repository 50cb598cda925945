/* The renewal of one of the user's key-bound groups (UN-RFC 0029 section 4): its newest manifest
 * again, with the next serial and a later expiry.  Another device may have changed it, so the peer
 * is asked first. */
#include "draft/kinds.h"

#include "draft/managing.h"
#include "people/key_groups.h"

/* Notes the peer's manifest in the upkeep file.  Free raw and *manifest, which may be NULL. */
static bool fetch(const struct sending *sending, struct buf *raw, struct manifest **manifest,
                  struct error *error)
{
    char *id = span_dup(article_ours(buf_span(&sending->text)).group);
    bool fetched =
        sending->fetch_manifest(sending->peer, id, raw, manifest, error) &&
        (!*manifest || key_groups_remember(sending->config->state_dir, &sending->author->public,
                                           buf_span(raw), error));
    free(id);
    return fetched;
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct span name = group_id_name(article_ours(buf_span(&sending->text)).group);
    struct buf fetched = {0};
    struct manifest *peers;
    struct upkeep upkeep = {0};
    struct key_group newest;
    enum send_result result = SEND_NEEDLESS;
    sending->min_pow = 0; /* a manifest does not owe its own group's postage */
    if (!fetch(sending, &fetched, &peers, error) ||
        !upkeep_load(&upkeep, sending->config->state_dir, &sending->author->public, error)) {
        result = SEND_STOP;
    } else if (key_groups_find(&upkeep, name, &newest) &&
               !key_groups_is_fresh(newest.expires, sending->now)) {
        struct span last = peers && peers->serial >= newest.serial
                               ? article_ours(buf_span(&fetched)).body
                               : newest.body;
        if (last.len)
            result = managing_sign_next(sending, last, NULL, raw, error);
    }
    upkeep_free(&upkeep);
    manifest_free(peers);
    buf_free(&fetched);
    return result;
}

/* With an equal serial, ours could win by its Message-ID and undo what was changed elsewhere. */
static enum send_result review(struct sending *sending, struct error *error)
{
    struct article signed_before = article_ours(buf_span(&sending->queued->article));
    struct verdict verdict;
    struct buf fetched = {0};
    struct manifest *peers, *ours = manifest_parse(&signed_before, &verdict);
    enum send_result result = send_or_stop(fetch(sending, &fetched, &peers, error));
    sending->min_pow = 0;
    if (result == SEND_OK && peers && (!ours || peers->serial >= ours->serial))
        result = SEND_REMAKE;
    manifest_free(ours);
    manifest_free(peers);
    buf_free(&fetched);
    return result;
}

const struct draft_kind kind_key_group = {
    .name = "key_group",
    .label = "renewal",
    .is_upkeep = true,
    .review = review,
    .make = make,
};

const struct composer composer_key_group = {0};

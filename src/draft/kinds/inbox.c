/* The manifest of the user's inbox, without which nobody can write to the user.  One that the peer
 * holds already keeps its fields, and is only renewed (UN-RFC 0029 section 4). */
#include "draft/kinds.h"

#include "draft/managing.h"
#include "manage/change.h"
#include "people/key_groups.h"
#include "private/mailbox.h"

enum {
    USUAL_MIN_POW = 20,  /* what the official client asks for, */
    NETWORK_MIN_POW = 18 /* where nodes ask for this */
};

static json_t *usual_attachments(void)
{
    return json_pack("{si s[ss]}", "max_size", 4 << 20, "types", "image/*", "application/pdf");
}

/* But for the retention, these are the official client's fields. */
static json_t *first_fields(const struct sending *sending)
{
    int ours = sending->config->min_pow;
    json_t *fields = json_pack("{si ss ss ss si si so}", "v", 1, "name", "inbox", "type", "inbox",
                               "owner", key_format(&sending->author->public).text, "min_pow",
                               ours < NETWORK_MIN_POW ? ours : USUAL_MIN_POW, "retention_days",
                               MAILBOX_RETENTION_DAYS, "attachments", usual_attachments());
    if (sending->takes_sealedbox2)
        json_object_set_new(fields, "sealedbox2", json_true());
    return fields;
}

static enum send_result sign_next(struct sending *sending, const struct manifest *held,
                                  struct buf *raw, struct error *error)
{
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    int64_t serial = spool ? mailbox_manifest(spool).serial : 0;
    if (!spool || !spool_close(spool, error))
        return SEND_STOP;
    json_t *fields = held ? json_deep_copy(held->json) : first_fields(sending);
    json_object_set_new(fields, "serial",
                        json_integer(held && held->serial > serial ? held->serial : serial));
    if (held && mailbox_manifest_of(held).lacks_pdf)
        json_object_set_new(fields, "attachments", usual_attachments());
    struct buf body = {0};
    change_add_text(&body, fields);
    enum send_result result = managing_sign_next(sending, buf_span(&body), NULL, raw, error);
    buf_free(&body);
    json_decref(fields);
    return result;
}

static enum send_result remember(const struct sending *sending, const struct manifest *manifest,
                                 struct error *error)
{
    return send_or_stop(
        mailbox_note_manifest(sending->config->state_dir, mailbox_manifest_of(manifest), error));
}

/* The Action says "renew" when the key's other groups are being renewed too. */
static bool is_outdated(const struct sending *sending, const struct manifest *held)
{
    if (mailbox_manifest_of(held).lacks_pdf)
        return true;
    return span_starts(queued_header(sending->queued, "Action"), "renew")
               ? !key_groups_is_fresh(held->expires, sending->now)
               : change_renewal_is_due(held->expires, sending->now);
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct buf fetched = {0};
    struct manifest *held;
    enum send_result result = SEND_STOP;
    if (sending->fetch_manifest(sending->peer,
                                group_id_make("inbox", &sending->author->public).text, &fetched,
                                &held, error)) {
        if (!held || is_outdated(sending, held))
            result = sign_next(sending, held, raw, error);
        else if (remember(sending, held, error) == SEND_OK)
            result = SEND_NEEDLESS;
    }
    manifest_free(held);
    buf_free(&fetched);
    return result;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct article article = article_ours(buf_span(&sending->queued->article));
    struct verdict verdict;
    struct manifest *manifest = manifest_parse(&article, &verdict);
    enum send_result result =
        manifest ? remember(sending, manifest, error) : SEND_REFUSED(error, "%s", verdict.detail);
    manifest_free(manifest);
    return result;
}

const struct draft_kind kind_inbox = {
    .name = "inbox",
    .label = "inbox",
    .goes_apart = true,
    .make = make,
    .finish = finish,
};

const struct composer composer_inbox = {0};

/* The manifest of the user's inbox, without which nobody can write to the user.  One that the peer
 * holds already keeps its fields, and is only renewed (UN-RFC 0029 section 4). */
#include "draft/kinds.h"

#include "base/clock.h"
#include "private/mailbox.h"

enum {
    LIFETIME_DAYS = 730,
    RENEW_DAYS_LEFT = 545,
    RETENTION_DAYS = 90, /* so that a holiday loses no mail */
    USUAL_MIN_POW = 20,  /* what the official client asks for, */
    NETWORK_MIN_POW = 18 /* where nodes ask for this */
};

static bool is_due(int64_t expires, int64_t now)
{
    return expires < now + RENEW_DAYS_LEFT * DAY;
}

static bool renew(struct spool *spool, const struct config *config, const struct key *author,
                  struct buf *text, struct error *error)
{
    struct reading_state reader;
    if (!reading_key_state(config->state_dir, &reader, error))
        return false;
    if (reader.wants_mail && is_due(mailbox_manifest(spool).expires, clock_now()))
        buf_printf(text,
                   "Newsgroups: %s\r\nControl: manifest\r\nContent-Type: application/json\r\n\r\n",
                   group_id_make("inbox", author).text);
    return true;
}

/* But for the retention, these are the official client's fields. */
static json_t *first_fields(const struct sending *sending)
{
    int ours = sending->config->min_pow;
    json_t *fields =
        json_pack("{si ss ss ss si si s{si s[s]}}", "v", 1, "name", "inbox", "type", "inbox",
                  "owner", key_format(&sending->author->public).text, "min_pow",
                  ours < NETWORK_MIN_POW ? ours : USUAL_MIN_POW, "retention_days", RETENTION_DAYS,
                  "attachments", "max_size", 4 << 20, "types", "image/*");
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
    if (held && held->serial > serial)
        serial = held->serial;
    json_t *fields = held ? json_deep_copy(held->json) : first_fields(sending);
    int64_t expires = clock_coarse(sending->now) + LIFETIME_DAYS * DAY;
    json_object_set_new(fields, "serial", json_integer(serial < INT64_MAX ? serial + 1 : serial));
    json_object_set_new(fields, "expires", json_string(clock_format_iso(expires).text));
    char *body = mem_checked(json_dumps(fields, JSON_COMPACT | JSON_SORT_KEYS));
    char *draft = mem_printf("%s%s\r\n", buf_text(&sending->text), body);
    enum send_result result = sending_sign(sending, span_of(draft), raw, error);
    free(draft);
    free(body);
    json_decref(fields);
    return result;
}

static enum send_result remember(const struct sending *sending, const struct manifest *manifest,
                                 struct error *error)
{
    struct mailbox_manifest seen = {manifest->serial, manifest->expires};
    return send_or_stop(mailbox_note_manifest(sending->config->state_dir, seen, error));
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct buf fetched = {0};
    struct manifest *held;
    enum send_result result = SEND_STOP;
    if (sending->fetch_manifest(sending->peer,
                                group_id_make("inbox", &sending->author->public).text, &fetched,
                                &held, error)) {
        if (!held || is_due(held->expires, sending->now))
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
    .renew = renew,
    .make = make,
    .finish = finish,
};

const struct composer composer_inbox = {0};

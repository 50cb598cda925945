/* A spam report in the user's channel reports@ (UN-RFC 0045).  If the peer lacks that channel, the
 * draft first sends its manifest, and then makes a second article: the report itself. */
#include "draft/report.h"

#include "article/group_id.h"
#include "article/report.h"
#include "base/clock.h"
#include "draft/managing.h"
#include "manage/change.h"

/* Nodes drop a report with the channel's other posts, so this is as long as one may last. */
enum { RETENTION_DAYS = REPORT_MAX_KEY_DAYS };

static void add_draft(struct buf *draft, const struct key *user, const char *subject, json_t *body)
{
    buf_printf(draft,
               "Newsgroups: %s\r\nSubject: Report: %s\r\nContent-Type: application/json\r\n\r\n",
               group_id_make(REPORT_CHANNEL, user).text, subject);
    change_add_text(draft, body);
    json_decref(body);
}

void report_add_post_draft(struct buf *draft, const struct key *user, const struct article *post,
                           unsigned reason)
{
    struct msgid_text id = msgid_format(&post->id);
    add_draft(draft, user, id.text,
              json_pack("{si s[{ss ss% ss}]}", "v", 1, "posts", "id", id.text, "group",
                        post->group.data, post->group.len, "reason", report_reason_word(reason)));
}

void report_add_key_draft(struct buf *draft, const struct key *user, const struct key *reported,
                          unsigned reason)
{
    /* A whole day, so that it tells nothing of when the user typed.  One is left to spare for a
     * clock that runs ahead of the peer's. */
    int64_t until = (clock_now() / DAY + REPORT_MAX_KEY_DAYS - 1) * DAY;
    add_draft(draft, user, key_fingerprint(reported).text,
              json_pack("{si s[{ss ss ss}]}", "v", 1, "keys", "key", key_format(reported).text,
                        "reason", report_reason_word(reason), "until",
                        clock_format_iso(until).text));
}

/* The rules cannot preview it, since the channel may be yet to come. */
static bool check(struct composition *c, struct error *error)
{
    (void)c, (void)error;
    return true;
}

/* An expired channel comes back with its fields, under a higher serial. */
static enum send_result sign_channel(const struct sending *sending, struct span channel,
                                     struct buf *raw, struct error *error)
{
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    struct buf body = {0};
    managing_add_held(&body, spool, channel);
    json_t *change = body.len ? json_object()
                              : json_pack("{s{si ss ss ss ss si si}}", "set", "v", 1, "name",
                                          REPORT_CHANNEL, "type", "channel", "view", "data",
                                          "owner", key_format(&sending->author->public).text,
                                          "min_pow", 0, "retention_days", RETENTION_DAYS);
    enum send_result result = spool_close(spool, error)
                                  ? managing_sign_next(sending, buf_span(&body), change, raw, error)
                                  : SEND_STOP;
    json_decref(change);
    buf_free(&body);
    return result;
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    /* The draft remembers that it has sent the manifest, for a peer that cannot be asked. */
    bool has_channel = json_is_true(json_object_get(sending->queued->state, "channel_sent"));
    if (!has_channel) {
        struct buf fetched = {0};
        struct manifest *manifest;
        bool asked = managing_fetch(sending, draft.group, &fetched, &manifest, error);
        has_channel = manifest && manifest->expires > sending->now + DAY;
        manifest_free(manifest);
        buf_free(&fetched);
        if (!asked)
            return SEND_STOP;
    }
    return has_channel ? sending_sign(sending, draft.raw, raw, error)
                       : sign_channel(sending, draft.group, raw, error);
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    (void)error;
    if (article_ours(buf_span(&sending->queued->article)).kind != KIND_MANIFEST)
        return SEND_OK;
    json_decref(sending->queued->state);
    sending->queued->state = json_pack("{sb}", "channel_sent", true);
    return SEND_REMAKE;
}

const struct draft_kind kind_report = {
    .name = "report",
    .label = "report",
    .holds_up = true,
    .make = make,
    .finish = finish,
};

const struct composer composer_report = {
    .check = check,
};

/* A share (UN-RFC 0060): a reference to a public post, plain or with a comment.  Once it is out,
 * the post's author is told by a private notice, unless the share is a quiet one. */
#include "draft/managing.h"

#include "article/build.h"
#include "base/commands.h"
#include "draft/store.h"
#include "draft/vet.h"
#include "spool/lineage.h"

/* A share may follow "feed new" in the outbox, and one's own feed takes any. */
static bool check(struct composition *c, struct error *error)
{
    struct span group = article_ours(buf_span(&c->draft)).group;
    if (!span_is(group, group_id_make("feed", c->author).text) ||
        groups_manifest(c->spool, groups_find(c->spool, group)))
        return vet_draft(c, error);
    struct buf body = {0};
    bool passes = managing_foresee(c->spool, c->config, group, &body, error) &&
                  (body.len || error_set(error, EX_DATAERR, "you have no feed; run: %s feed new",
                                         commands_ctl()));
    buf_free(&body);
    return passes;
}

static enum send_result queue_notice(const struct sending *sending, const struct article *share,
                                     const struct article *target, struct error *error)
{
    struct buf text = {0};
    build_add_header(&text, "Newsgroups", span_of(group_id_make("inbox", &target->author).text));
    build_add_header(&text, "Subject", target->subject.len ? target->subject : SPAN("Share"));
    buf_add_text(&text, "Content-Type: text/x-unseenet-share; charset=utf-8\r\n"
                        "Message-Kind: post\r\n");
    build_add_header(&text, "Share-Of", share->share_of);
    build_add_header(&text, "Share-Group", share->share_group);
    build_add_header(&text, "Shared-As", share->message_id);
    build_add_header(&text, "Shared-In", share->group);
    buf_printf(&text, "\r\n%s shared your post in %.*s\r\n", sending->name, SPAN_ARG(share->group));
    uint32_t number;
    bool queued =
        store_draft(sending->config, &kind_share_notice, NULL, buf_span(&text), &number, error);
    buf_free(&text);
    return send_or_stop(queued);
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct article share = article_ours(buf_span(&sending->queued->article));
    if (share.supersedes.len)
        return SEND_OK;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    struct msgid id = msgid_of(share.share_of);
    struct entry newest;
    struct held target = {0};
    /* One that has only gone to moderators is not held, and not public yet. */
    bool tells = articles_find(spool, &share.id, &newest) &&
                 lineage_resolve(spool, 0, &id, &newest) == STANDING_HELD &&
                 !key_equal(&newest.author, &share.author) &&
                 articles_load(spool, &newest.id, &target);
    enum send_result result = send_or_stop(spool_close(spool, error));
    if (result == SEND_OK && tells)
        result = queue_notice(sending, &share, &target.article, error);
    articles_release(&target);
    return result;
}

const struct draft_kind kind_share = {
    .name = "share",
    .label = "share",
    .finish = finish,
};

const struct composer composer_share = {
    .check = check,
};

const struct draft_kind kind_quiet_share = {
    .name = "quiet-share",
    .label = "share",
};

const struct composer composer_quiet_share = {
    .check = check,
};

#include "private/submission.h"

#include "article/attachment.h"
#include "article/build.h"
#include "article/canonical.h"
#include "base/clock.h"
#include "private/submission_index.h"
#include "rules/rules.h"

#include <stdio.h>

void submission_release(struct submission *submission)
{
    articles_release(&submission->message);
}

static bool is_signed(const struct article *post)
{
    struct buf canonical = {0};
    canonical_add(&canonical, post);
    bool valid = verdict_ok(canonical_verify(post, buf_span(&canonical)));
    buf_free(&canonical);
    return valid;
}

static bool open_enclosure(struct spool *spool, const struct reading_key *key,
                           struct submission *submission)
{
    struct article *post = &submission->post;
    submission_release(submission);
    return mailbox_load(spool, key, &submission->mail.id, &submission->message) &&
           verdict_ok(article_parse(submission->message.article.body, post)) && post->dated &&
           article_kind_is_text(post->kind) && group_id_valid(post->group) && is_signed(post);
}

bool submission_load(struct spool *spool, const struct reading_key *key,
                     const struct msgid *message, struct submission *submission)
{
    return mail_find(spool, message, &submission->mail) &&
           submission->mail.list == MAIL_SUBMISSIONS && open_enclosure(spool, key, submission);
}

bool submission_next(struct spool *spool, const struct reading_key *key,
                     struct submission *submission)
{
    struct mail *mail = &submission->mail;
    while (key && mail->number < UINT32_MAX &&
           mail_seek(spool, MAIL_SUBMISSIONS, mail->number + 1, false, mail))
        if (open_enclosure(spool, key, submission))
            return true;
    return false;
}

bool submission_is_from_author(const struct submission *submission)
{
    return key_equal(&submission->message.article.author, &submission->post.author);
}

bool submission_find(struct spool *spool, const struct reading_key *key, const struct msgid *post,
                     struct submission *submission)
{
    struct msgid_list messages = submission_index_find(spool, key, post);
    const struct msgid *best = NULL;
    bool is_authors = false;
    *submission = (struct submission){0};
    for (size_t i = 0; !is_authors && i < messages.count; i++)
        if (submission_load(spool, key, &messages.items[i], submission)) {
            best = &messages.items[i];
            is_authors = submission_is_from_author(submission);
        }
    bool found = is_authors || (best && submission_load(spool, key, best, submission));
    free(messages.items);
    return found;
}

const char *submission_obstacle(struct spool *spool, const struct submission *submission,
                                const struct key *user)
{
    static const struct policy any_group = {.keep = "*"};
    const struct article *post = &submission->post;
    struct entry entry;
    groups_trim(spool);
    const struct manifest *manifest = groups_manifest(spool, groups_find(spool, post->group));
    if (!manifest || manifest->type != GROUP_MODERATED || !manifest_moderated_by(manifest, user))
        return "it is not for a moderated group that you store and moderate";
    if (articles_find(spool, &post->id, &entry))
        return "it has been approved already";
    struct verdict verdict = rules_preview(spool, &any_group, clock_now(), post);
    return verdict_ok(verdict) || verdict.lacks_approval ? NULL : verdict.detail;
}

/* The post's own words about a file, which others will see, with the message's blob and key. */
static void point_at_file(struct buf *text, const struct article *post, size_t number,
                          const struct attachment *sent)
{
    char name[32];
    snprintf(name, sizeof name, "Attachment-%zu", number);
    struct span rest = article_header(post, name), blob;
    struct buf value = {0};
    span_next_field(&rest, ';', &blob);
    buf_printf(&value, "%s;%.*s; key=%.*s", sent->blob.id.text, SPAN_ARG(rest),
               SPAN_ARG(sent->key));
    build_set_header(text, name, buf_span(&value));
    buf_free(&value);
}

void submission_show(const struct submission *submission, struct held *shown)
{
    const struct article *post = &submission->post, *message = &submission->message.article;
    struct attachments named, sent;
    *shown = (struct held){
        .entry = {post->id, .kind = post->kind, .author = post->author, .date = post->date}};
    buf_add(&shown->raw, post->raw);
    if (verdict_ok(attachment_parse(post, &named)) && named.file_count &&
        verdict_ok(attachment_parse(message, &sent)) && sent.file_count == named.file_count) {
        build_set_header(&shown->raw, "Blobs", message->blobs);
        for (size_t i = 0; i < sent.file_count; i++)
            point_at_file(&shown->raw, post, i + 1, &sent.files[i]);
    }
    shown->article = article_ours(buf_span(&shown->raw));
}

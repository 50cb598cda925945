#include "private/submission.h"

#include "article/attachment.h"
#include "article/build.h"
#include "article/canonical.h"
#include "base/clock.h"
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

/* Unless wanted is NULL, no other post will do, which spares checking its signature. */
static bool open_enclosure(struct spool *spool, const struct reading_key *key,
                           const struct msgid *wanted, struct submission *submission)
{
    struct article *post = &submission->post;
    submission_release(submission);
    return mailbox_load(spool, key, &submission->mail.id, &submission->message) &&
           verdict_ok(article_parse(submission->message.article.body, post)) && post->dated &&
           article_kind_is_text(post->kind) && group_id_valid(post->group) &&
           (!wanted || msgid_equal(&post->id, wanted)) && is_signed(post);
}

bool submission_load(struct spool *spool, const struct reading_key *key,
                     const struct msgid *message, struct submission *submission)
{
    return mail_find(spool, message, &submission->mail) &&
           submission->mail.list == MAIL_SUBMISSIONS &&
           open_enclosure(spool, key, NULL, submission);
}

static bool next_of(struct spool *spool, const struct reading_key *key, const struct msgid *wanted,
                    struct submission *submission)
{
    struct mail *mail = &submission->mail;
    while (key && mail->number < UINT32_MAX &&
           mail_seek(spool, MAIL_SUBMISSIONS, mail->number + 1, false, mail))
        if (open_enclosure(spool, key, wanted, submission))
            return true;
    return false;
}

bool submission_next(struct spool *spool, const struct reading_key *key,
                     struct submission *submission)
{
    return next_of(spool, key, NULL, submission);
}

bool submission_is_from_author(const struct submission *submission)
{
    return key_equal(&submission->message.article.author, &submission->post.author);
}

bool submission_find(struct spool *spool, const struct reading_key *key, const struct msgid *post,
                     struct submission *submission)
{
    struct msgid another;
    bool has_another = false;
    *submission = (struct submission){0};
    while (next_of(spool, key, post, submission)) {
        if (submission_is_from_author(submission))
            return true;
        another = submission->mail.id;
        has_another = true;
    }
    return has_another && submission_load(spool, key, &another, submission);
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

bool submission_settle(const char *state_dir, const struct reading_key *key,
                       const struct msgid *post, struct error *error)
{
    enum { MOST_OCTETS = 2 << 20 }; /* of those that have appeared; the rest go the next time */
    struct spool *spool = spool_open_to_write(state_dir, MOST_OCTETS, error);
    if (!spool)
        return false;
    struct submission each = {0};
    struct entry entry;
    for (size_t octets = 0; submission_next(spool, key, &each);)
        if (msgid_equal(&each.post.id, post) ||
            (octets < MOST_OCTETS / 2 && articles_find(spool, &each.post.id, &entry))) {
            struct mail mail = each.mail;
            octets += 2 * each.message.raw.len;
            mail_delete(spool, &mail);
        }
    submission_release(&each);
    return spool_close(spool, error);
}

#include "push/submit.h"

#include "article/build.h"
#include "article/json.h"
#include "draft/padding.h"
#include "files/describe.h"
#include "files/enclose.h"
#include "private/inner.h"
#include "private/sealed.h"
#include "push/outgoing.h"
#include "push/publish.h"
#include "push/upload.h"

#include <stdio.h>

static void add_inbox(struct inboxes *inboxes, const struct key *owner)
{
    if (inboxes->count < COUNT_OF(inboxes->ids))
        inboxes->ids[inboxes->count++] = group_id_make("inbox", owner);
}

void submit_find_inboxes(const struct manifest *manifest, struct inboxes *inboxes)
{
    struct span named = json_member_span(manifest->json, "submissions");
    inboxes->count = 0;
    if (named.len && group_id_valid(named)) {
        snprintf(inboxes->ids[inboxes->count++].text, sizeof inboxes->ids[0].text, "%.*s",
                 SPAN_ARG(named));
        return;
    }
    if (manifest->has_owner)
        add_inbox(inboxes, &manifest->owner);
    for (size_t i = 0; i < manifest->moderators.count; i++)
        add_inbox(inboxes, &manifest->moderators.keys[i]);
}

/* The private message, not yet signed.  The post names its files as they will be in public, and the
 * message carries them encrypted (UN-RFC 0027 section 5.3). */
static enum send_result add_message(struct buf *message, struct job *job,
                                    const struct manifest *inbox, struct error *error)
{
    const struct sender *sender = job->sender;
    struct article post = article_ours(buf_span(&job->queued.article));
    build_add_header(message, "From", post.from);
    buf_printf(message,
               "Subject: Submission to %.*s@%.*s: %.*s\r\n"
               "Content-Type: message/unseenet\r\nMessage-Kind: post\r\n\r\n",
               SPAN_ARG(group_id_name(post.group)),
               SPAN_ARG(span_head(group_id_fingerprint(post.group), 4)), SPAN_ARG(post.subject));
    buf_add(message, post.raw);
    publish_cite(sender, message);
    const json_t *rule = json_object_get(inbox->json, "attachments");
    if (enclose_files_within(message, post.raw, NULL, padding_limit(&job->sending, rule, post.raw),
                             &job->hold, sender->config->state_dir, error) &&
        describe_check(buf_span(message), rule, error))
        return SEND_OK;
    return error->status == EX_DATAERR ? SEND_REFUSE : SEND_STOP;
}

static enum send_result seal_message(struct job *job, const char *inbox,
                                     const struct manifest *manifest, struct span message,
                                     struct error *error)
{
    struct key_pair one_time;
    struct buf inner = {0}, draft = {0};
    struct article outside = article_ours(message);
    key_pair_generate(&one_time);
    buf_add(&inner, message);
    build_set_header(&inner, "Blobs", span_make(NULL, 0));
    inner_sign(&inner, inbox, &one_time.public, &job->sender->author);
    bool sealed = sealed_add_draft(&draft, inbox, manifest, buf_span(&inner), &outside, NULL);
    if (sealed)
        build_sign(&job->queued.envelope, buf_span(&draft), NULL,
                   upstream_now(&job->sender->upstream), &one_time);
    key_pair_wipe(&one_time);
    buf_free(&inner);
    buf_free(&draft);
    return sealed ? SEND_OK : SEND_REFUSED(error, "nothing can be sealed to the key of %s", inbox);
}

static enum send_result make_envelope(struct job *job, const char *inbox,
                                      const struct manifest *manifest, struct error *error)
{
    struct buf message = {0};
    enum send_result result = add_message(&message, job, manifest, error);
    if (result == SEND_OK)
        result = seal_message(job, inbox, manifest, buf_span(&message), error);
    buf_free(&message);
    return result;
}

static enum send_result send_envelope(struct job *job, const char *inbox,
                                      const struct manifest *manifest, struct error *error)
{
    struct buf *envelope = &job->queued.envelope;
    const struct outgoing outgoing = {
        job->sender, job, envelope, outgoing_postage(job->sender, manifest->min_pow, CHAIN_UNRIPE)};
    struct answer answer;
    for (bool sealed_now = false; !sealed_now;) {
        sealed_now = !envelope->len;
        enum send_result result = sealed_now ? make_envelope(job, inbox, manifest, error) : SEND_OK;
        if (result == SEND_OK)
            result = outgoing_offer(&outgoing, &answer, error);
        if (result != SEND_OK)
            return result;
        /* No chain of ours can help a one-time key. */
        answer.lacks_chain = false;
        result = outgoing_settle(&outgoing, &answer, error);
        if (result != SEND_REMAKE)
            return result;
        outgoing_drop(&job->queued, envelope);
    }
    return SEND_WAITING(error, "%s answered \"%s\"", job->sender->upstream.node->name, answer.text);
}

static bool has_had(const struct queued *queued, const char *inbox)
{
    for (struct span rest = buf_span(&queued->inboxes), word; span_next_word(&rest, &word);)
        if (span_is(word, inbox))
            return true;
    return false;
}

static enum send_result submit_to(struct job *job, const char *inbox, struct error *error)
{
    struct upstream *upstream = &job->sender->upstream;
    struct buf raw = {0};
    struct manifest *manifest;
    enum send_result result =
        send_or_stop(upstream_manifest(upstream, inbox, &raw, &manifest, error));
    if (result == SEND_OK)
        result = manifest && manifest->type == GROUP_INBOX
                     ? send_envelope(job, inbox, manifest, error)
                     : SEND_REFUSED(error, "%s has no %s", upstream->node->name, inbox);
    if (result == SEND_OK)
        result = upload_confirm(job, buf_span(&job->queued.envelope), error);
    if (result == SEND_OK)
        buf_printf(&job->queued.inboxes, "%s ", inbox);
    if (result == SEND_OK || result == SEND_REFUSE) {
        buf_free(&job->queued.envelope);
        buf_free(&job->queued.offered);
    }
    manifest_free(manifest);
    buf_free(&raw);
    return result;
}

enum send_result submit_article(struct job *job, const struct inboxes *inboxes, struct error *error)
{
    error_set(error, EX_DATAERR, "the group names none");
    /* The inbox of an envelope that may have arrived comes first. */
    struct article pending;
    struct group_id first = {""};
    if (verdict_ok(article_split(buf_span(&job->queued.envelope), &pending)))
        SPAN_COPY(first.text, pending.group);
    for (size_t i = 0; i <= inboxes->count; i++) {
        const char *inbox = i ? inboxes->ids[i - 1].text : first.text;
        if (!*inbox || has_had(&job->queued, inbox))
            continue;
        enum send_result result = submit_to(job, inbox, error);
        if (result == SEND_WAIT || result == SEND_STOP)
            return result;
    }
    if (job->queued.inboxes.len)
        return SEND_OK;
    error_wrap(error, "no moderator can be reached");
    return SEND_REFUSE;
}

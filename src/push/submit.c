#include "push/submit.h"

#include "article/build.h"
#include "article/canonical.h"
#include "article/json.h"
#include "push/parcel.h"
#include "push/publish.h"
#include "push/seal.h"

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

/* The private message.  Its signature binds it to this inbox and this one-time key. */
static void add_message(struct buf *message, const struct job *job, const char *inbox,
                        const struct key *one_time)
{
    const struct sender *sender = job->sender;
    struct article post, view;
    article_split(buf_span(&job->letter.article), &post);
    build_add_header(message, "From", post.from);
    buf_printf(message,
               "Subject: Submission to %.*s@%.*s: %.*s\r\n"
               "Content-Type: message/unseenet\r\nMessage-Kind: post\r\n\r\n",
               SPAN_ARG(group_id_name(post.group)),
               SPAN_ARG(span_head(group_id_fingerprint(post.group), 4)), SPAN_ARG(post.subject));
    buf_add(message, post.raw);
    publish_cite(sender, message);
    build_set_header(message, "Sender-Key", span_of(key_format(&sender->author.public).text));

    struct buf text = {0};
    buf_printf(&text, "%s%c%s%c", inbox, '\0', key_format(one_time).text, '\0');
    article_split(buf_span(message), &view);
    canonical_add(&text, &view);
    struct signature signature =
        key_sign(&sender->author, "UNSEENET-INBOX-SENDER-1", buf_span(&text));
    buf_truncate(&text, 0);
    key_add_signature(&text, &signature);
    build_set_header(message, "Sender-Signature", buf_span(&text));
    buf_free(&text);
}

static bool make_envelope(struct job *job, const char *inbox, const struct manifest *manifest,
                          struct error *error)
{
    struct key_pair one_time;
    struct buf message = {0}, draft = {0};
    key_pair_generate(&one_time);
    add_message(&message, job, inbox, &one_time.public);
    bool sealed = seal_add_draft(&draft, inbox, manifest, buf_span(&message));
    if (sealed)
        build_sign(&job->letter.envelope, buf_span(&draft), NULL,
                   courier_now(&job->sender->courier), &one_time);
    key_pair_wipe(&one_time);
    buf_free(&message);
    buf_free(&draft);
    return sealed || error_set(error, EX_DATAERR, "nothing can be sealed to the key of %s", inbox);
}

static bool send_envelope(struct job *job, const char *inbox, const struct manifest *manifest,
                          struct error *error)
{
    struct buf *envelope = &job->letter.envelope;
    const struct parcel parcel = {job->sender, job, envelope,
                                  parcel_postage(job->sender, manifest->min_pow, CHAIN_UNRIPE)};
    struct answer answer;
    for (bool sealed_now = false; !sealed_now;) {
        sealed_now = !envelope->len;
        if ((sealed_now && !make_envelope(job, inbox, manifest, error)) ||
            !parcel_offer(&parcel, &answer, error))
            return false;
        /* No chain of ours can help a one-time key. */
        answer.lacks_chain = false;
        if (!parcel_settle(&parcel, &answer, error))
            return false;
        if (envelope->len)
            return true;
    }
    return error_set(error, EX_TEMPFAIL, "%s answered \"%s\"", job->sender->courier.node->name,
                     answer.text);
}

static bool has_had(const struct letter *letter, const char *inbox)
{
    for (struct span rest = buf_span(&letter->inboxes), word; span_next_word(&rest, &word);)
        if (span_is(word, inbox))
            return true;
    return false;
}

static bool submit_to(struct job *job, const char *inbox, struct error *error)
{
    struct courier *courier = &job->sender->courier;
    struct buf raw = {0};
    struct manifest *manifest;
    bool sent = courier_manifest(courier, inbox, &raw, &manifest, error);
    if (sent && manifest && manifest->type == GROUP_INBOX)
        sent = send_envelope(job, inbox, manifest, error);
    else if (sent)
        sent = error_set(error, EX_DATAERR, "%s has no %s", courier->node->name, inbox);
    if (sent)
        buf_printf(&job->letter.inboxes, "%s ", inbox);
    if (sent || error->status == EX_DATAERR) {
        buf_free(&job->letter.envelope);
        buf_free(&job->letter.offered);
    }
    manifest_free(manifest);
    buf_free(&raw);
    return sent;
}

bool submit_article(struct job *job, const struct inboxes *inboxes, struct error *error)
{
    error_set(error, EX_DATAERR, "the group names none");
    /* The inbox of an envelope that may have arrived comes first. */
    struct article pending;
    struct group_id first = {""};
    article_split(buf_span(&job->letter.envelope), &pending);
    snprintf(first.text, sizeof first.text, "%.*s", SPAN_ARG(pending.group));
    for (size_t i = 0; i <= inboxes->count; i++) {
        const char *inbox = i ? inboxes->ids[i - 1].text : first.text;
        if (*inbox && !has_had(&job->letter, inbox) && !submit_to(job, inbox, error) &&
            error->status != EX_DATAERR)
            return false;
    }
    return job->letter.inboxes.len || error_wrap(error, "no moderator can be reached");
}

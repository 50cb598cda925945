/* A draft has come as far as its stored article shows:
 *
 *     unsigned    there is none.  Its kind makes one from the text, as that stands now.
 *     signed      it was saved before it was first offered, so a node may have it.  The same octets
 *                 are offered until a node takes them, or until none ever can: see push/outgoing.c.
 *     taken       a node has said so, or a pull has brought it.  Its kind finishes.
 */
#include "push/deliver.h"

#include "base/limits.h"
#include "draft/vet.h"
#include "guard/portal.h"
#include "ingest/ingest.h"
#include "people/key_groups.h"
#include "push/keys.h"
#include "push/outgoing.h"
#include "push/publish.h"
#include "push/submit.h"
#include "push/upload.h"

/* What the spool says about a draft. */
struct lookup {
    bool arrived; /* the article of an earlier run is there, so a node took it */
    bool edits_cancelled_post;
    struct inboxes moderators;
    bool may_be_copied; /* it is the user's own text or reaction, so a portal would take it */
    struct buf portals; /* of its group, by the manifest with that serial */
    int64_t serial;
};

/* Under --min-age a cancel overtakes an edit, which nodes would then take as a new post. */
static bool edits_cancelled_post(struct spool *spool, const struct article *draft)
{
    struct span versions = draft->supersedes, newest;
    struct msgid id;
    struct entry entry;
    if (draft->kind == KIND_REACTION)
        return false;
    return span_next_word(&versions, &newest) && msgid_parse(newest, &id) &&
           articles_find(spool, &id, &entry) && entry.fate == FATE_CANCELLED;
}

static enum send_result look_up(struct job *job, struct lookup *found, struct error *error)
{
    struct sending *sending = &job->sending;
    const struct key *author = &job->sender->author.public;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    struct article article;
    struct entry entry;
    found->arrived = verdict_ok(article_parse(buf_span(&job->queued.article), &article)) &&
                     articles_find(spool, &article.id, &entry);
    if (job->kind->update)
        job->kind->update(spool, author, &sending->text);

    const struct manifest *manifest = NULL;
    if (verdict_ok(article_split(buf_span(&sending->text), &article)))
        manifest = groups_manifest(spool, groups_find(spool, article.group));
    if (manifest) {
        found->edits_cancelled_post = edits_cancelled_post(spool, &article);
        found->may_be_copied = job->kind->signer == SIGNER_USER && !article.control.len;
        portal_add_set(&found->portals, article.group, manifest);
        found->serial = manifest->serial;
        sending->min_pow = manifest->min_pow;
        job->min_ripe = manifest->min_ripe;
        job->submitted =
            job->kind->signer == SIGNER_USER && vet_needs_approval(manifest, author, &article);
        submit_find_inboxes(manifest, &found->moderators);
    }
    return send_or_stop(spool_close(spool, error));
}

static bool fetch_manifest(void *upstream, const char *group, struct buf *raw,
                           struct manifest **manifest, struct error *error)
{
    return upstream_manifest(upstream, group, raw, manifest, error);
}

static bool fetch_keys(const struct sending *sending, struct span group, uint64_t *newest,
                       struct error *error)
{
    return keys_fetch(sending->peer, sending->config, group, newest, error);
}

/* Asking for it says whose inbox is ours. */
static enum send_result fetch_file(void *upstream, const struct blob *blob, struct buf *octets,
                                   struct error *error)
{
    upstream_set_anonymous(upstream, true);
    enum send_result result =
        upstream_dial(upstream, error) ? upload_fetch(upstream, blob, octets, error) : SEND_STOP;
    upstream_set_anonymous(upstream, false);
    return result;
}

/* Has the article made, unless an earlier run did.  The stamp is still to come. */
static enum send_result make(struct job *job, struct error *error)
{
    struct sending *sending = &job->sending;
    struct buf *raw = &job->queued.article;
    enum send_result result = SEND_OK;
    sending->max_blob = job->sender->upstream.peer.offer.max_blob;
    if (!raw->len) {
        struct buf point = {0};
        publish_add_point(&point, job->sender);
        sending->ripening = buf_span(&point);
        sending->now = upstream_now(&job->sender->upstream);
        sending->takes_sealedbox2 = job->sender->upstream.peer.offer.sealedbox2;
        result = job->kind->make ? job->kind->make(sending, raw, error)
                                 : sending_sign(sending, buf_span(&sending->text), raw, error);
        sending->ripening = SPAN("");
        buf_free(&point);
    }
    if (result != SEND_OK)
        buf_free(raw);
    else if (raw->len && job->kind->signer == SIGNER_USER)
        publish_cite(job->sender, raw);
    return result;
}

static int level_of_signer(const struct job *job)
{
    struct article article;
    struct chain_point point;
    if (job->kind->signer == SIGNER_USER)
        return publish_level(job->sender);
    return verdict_ok(article_split(buf_span(&job->queued.article), &article)) &&
                   chain_parse_point(article.ripening, &point)
               ? chain_level(point.iterations)
               : CHAIN_UNRIPE;
}

static int postage(const struct job *job)
{
    return outgoing_postage(job->sender, job->sending.min_pow, level_of_signer(job));
}

static struct outgoing outgoing_of(struct job *job)
{
    return (struct outgoing){job->sender, job, &job->queued.article, postage(job)};
}

static enum send_result make_and_offer(struct job *job, struct answer *answer, struct error *error)
{
    enum send_result result = make(job, error);
    const struct outgoing outgoing = outgoing_of(job);
    *answer = (struct answer){0};
    return result == SEND_OK ? outgoing_offer(&outgoing, answer, error) : result;
}

static enum send_result drop_if_asked(struct job *job, enum send_result result)
{
    if (result == SEND_REMAKE || result == SEND_REMAKE_LATER)
        outgoing_drop(&job->queued, &job->queued.article);
    return result == SEND_REMAKE_LATER ? SEND_WAIT : result;
}

/* After SEND_OK the peer has the article.  After SEND_REMAKE the draft has none. */
static enum send_result offer(struct job *job, struct answer *answer, struct error *error)
{
    enum send_result result = make_and_offer(job, answer, error);
    if (result == SEND_OK && answer->lacks_chain && job->kind->signer == SIGNER_USER) {
        result = publish_again(job->sender, error);
        if (result == SEND_OK)
            result = make_and_offer(job, answer, error);
    }
    const struct outgoing outgoing = outgoing_of(job);
    if (result != SEND_OK)
        return result;
    result = outgoing_settle(&outgoing, answer, error);
    if (result == SEND_REFUSE && job->kind->reconsider)
        result = job->kind->reconsider(&job->sending, span_of(answer->text), error);
    return drop_if_asked(job, result);
}

static enum send_result keep_own(struct job *job, struct error *error)
{
    struct verdict verdict;
    if (!ingest_own_at(job->sender->config, buf_span(&job->queued.article),
                       upstream_now(&job->sender->upstream), &verdict, error))
        return SEND_STOP;
    /* The rules refuse every avatar; rules/avatars.h keeps the user's all the same. */
    bool is_avatar = group_id_named(queued_header(&job->queued, "Newsgroups"), "avatar");
    if (!verdict_ok(verdict) && verdict.reason != REASON_DUPLICATE && !job->kind->is_upkeep &&
        !is_avatar)
        log_notice(job->sender->log, "the peer took a post that is not in our spool: %s",
                   verdict.detail);
    return SEND_OK;
}

static enum send_result post(struct job *job, struct error *error)
{
    struct answer answer;
    bool signed_before = job->queued.article.len > 0;
    enum send_result result = offer(job, &answer, error);
    if (result == SEND_REMAKE && (signed_before || answer.reason != REASON_DATE))
        result = offer(job, &answer, error);
    if (result == SEND_REMAKE && job->kind->signer == SIGNER_OTHER)
        return SEND_REFUSED(error, "%s answered \"%s\", and only its author can date it anew",
                            job->sender->upstream.node->name, answer.text);
    if (result == SEND_REMAKE)
        return SEND_WAITING(error, "%s answered \"%s\" to its own time of day",
                            job->sender->upstream.node->name, answer.text);
    return result == SEND_OK && !job->kind->goes_apart ? keep_own(job, error) : result;
}

/* The official client removes Key-Ripening as it approves, and the post then owes an unripe key's
 * postage. */
static int postage_to_submit(const struct job *job)
{
    int unripe = outgoing_postage(job->sender, job->sending.min_pow, CHAIN_UNRIPE);
    return (unripe <= LIMIT_POSTAGE_BITS ? unripe : postage(job)) +
           upload_extra_bits(buf_span(&job->queued.article));
}

static enum send_result submit(struct job *job, const struct inboxes *moderators,
                               struct error *error)
{
    enum send_result result = make(job, error);
    if (result == SEND_OK)
        result = outgoing_stamp(job->sender, &job->queued.article, postage_to_submit(job), error);
    if (result != SEND_OK)
        return result;
    /* The envelope hides its sender, whom the connection so far has named. */
    upstream_set_anonymous(&job->sender->upstream, true);
    result = submit_article(job, moderators, error);
    upstream_set_anonymous(&job->sender->upstream, false);
    return result;
}

/* A group may have gained a portal since the draft was written, or since the last pull.  The peer
 * is not asked about a submission's group, since that would tell it who submits. */
static enum send_result check_portals(struct job *job, struct lookup *found, struct error *error)
{
    if (!found->may_be_copied)
        return SEND_OK;
    char *group = span_dup(article_ours(buf_span(&job->sending.text)).group);
    struct buf raw = {0};
    struct manifest *current = NULL;
    bool passes =
        job->submitted || upstream_manifest(&job->sender->upstream, group, &raw, &current, error);
    if (current && current->serial > found->serial) {
        buf_truncate(&found->portals, 0);
        portal_add_set(&found->portals, span_of(group), current);
    }
    passes = passes && portal_check(job->sender->config->state_dir, buf_span(&found->portals),
                                    buf_span(&job->queued.portals), error);
    manifest_free(current);
    buf_free(&raw);
    free(group);
    return passes ? SEND_OK : error->status == EX_DATAERR ? SEND_REFUSE : SEND_STOP;
}

static enum send_result send_article(struct job *job, struct lookup *found, struct error *error)
{
    struct upstream *upstream = &job->sender->upstream;
    if (found->edits_cancelled_post)
        return SEND_REFUSED(error, "the post that it edits has been cancelled");
    if (job->kind->goes_apart)
        upstream_set_anonymous(upstream, true);
    enum send_result result = send_or_stop(upstream_dial(upstream, error));
    if (result == SEND_OK)
        result = check_portals(job, found, error);
    if (result == SEND_OK)
        result = outgoing_check_quota(job, error);
    if (result == SEND_OK && job->kind->signer == SIGNER_USER)
        result = publish_ensure(job->sender, job->min_ripe, error);
    job->sending.now = upstream_now(upstream);
    if (result == SEND_OK && job->queued.article.len && job->kind->review)
        result = drop_if_asked(job, job->kind->review(&job->sending, error));
    if (result != SEND_OK && result != SEND_REMAKE)
        return result;
    return job->submitted ? submit(job, &found->moderators, error) : post(job, error);
}

static enum send_result send_until_finished(struct job *job, struct error *error)
{
    enum { MOST_ARTICLES = 3 }; /* of one draft in one run */
    for (int round = 0; round < MOST_ARTICLES; round++) {
        struct lookup found = {0};
        enum send_result result = look_up(job, &found, error);
        if (result == SEND_OK && !found.arrived)
            result = send_article(job, &found, error);
        buf_free(&found.portals);
        if (result == SEND_NEEDLESS) {
            outgoing_drop(&job->queued, &job->queued.article);
            return SEND_OK;
        }
        if (result == SEND_OK)
            result = send_or_stop(key_groups_remember(job->sender->config->state_dir,
                                                      &job->sender->author.public,
                                                      buf_span(&job->queued.article), error));
        if (result == SEND_OK && !job->submitted)
            result = upload_confirm(job, buf_span(&job->queued.article), error);
        if (result == SEND_OK && job->kind->finish)
            result = drop_if_asked(job, job->kind->finish(&job->sending, error));
        if (result != SEND_REMAKE)
            return result;
    }
    return SEND_WAITING(error, "the peer took it, but it had no effect");
}

/* The cause goes into the draft's file and the log, and a node's answer may name the inbox. */
static void mask_recipient(const struct queued *queued, struct error *cause)
{
    struct span fingerprint = group_id_fingerprint(span_of(queued->recipient.text));
    for (char *at = cause->text;
         (at = memmem(at, strlen(at), fingerprint.data, fingerprint.len)) != NULL;)
        memset(at, '*', fingerprint.len);
}

enum send_result deliver_draft(struct job *job, struct error *error)
{
    struct sender *sender = job->sender;
    job->kind = kinds_of(&job->queued);
    if (!job->kind)
        return SEND_WAITING(error, "it is of a kind that only a newer version of unseen can send");
    job->sending = (struct sending){.config = sender->config,
                                    .log = sender->log,
                                    .author = &sender->author,
                                    .name = buf_text(&sender->name),
                                    .queued = &job->queued,
                                    .hold = &job->hold,
                                    .unreadable_draft = sender->unreadable_draft,
                                    .fetch_manifest = fetch_manifest,
                                    .fetch_keys = fetch_keys,
                                    .fetch_file = fetch_file,
                                    .peer = &sender->upstream};
    enum send_result result = SEND_OK;
    if (job->kind->unseal)
        result = job->kind->unseal(&job->sending, error);
    else
        buf_add(&job->sending.text, buf_span(&job->queued.text));
    if (result == SEND_OK)
        result = send_until_finished(job, error);
    if (result != SEND_OK && result != SEND_NEEDLESS && *job->queued.recipient.text)
        mask_recipient(&job->queued, error);
    if (sender->upstream.anonymous)
        upstream_set_anonymous(&sender->upstream, false);
    own_release(&job->hold);
    buf_free(&job->sending.text);
    return result;
}

#include "push/upload.h"

#include "article/attachment.h"
#include "base/text.h"
#include "files/store.h"
#include "peer/blobs.h"

#include <inttypes.h>

#define ADVICE "send it by another peer, or without files"

/* Says whether there are any. */
static bool find_blobs(struct span raw, struct attachments *found, bool *encrypted)
{
    struct article article;
    if (!verdict_ok(article_split(raw, &article)) || !attachment_parse_blobs(article.blobs, found))
        return false;
    if (encrypted)
        *encrypted = article.encrypted.data;
    return found->blob_count;
}

int upload_extra_bits(struct span raw)
{
    struct attachments found;
    return find_blobs(raw, &found, NULL) ? attachment_extra_bits(found.total) : 0;
}

static enum send_result stop(struct upstream *upstream, struct error *error)
{
    upstream_give_up(upstream, error);
    return SEND_STOP;
}

enum send_result upload_check_policy(struct sender *sender, struct span raw, struct error *error)
{
    struct upstream *upstream = &sender->upstream;
    const struct peer_offer *offer = &upstream->peer.offer;
    struct attachments found;
    bool encrypted;
    if (!find_blobs(raw, &found, &encrypted))
        return SEND_OK;
    if (!upstream_dial(upstream, error))
        return SEND_STOP;
    const char *name = upstream->node->name;
    if (upstream->streaming)
        return SEND_REFUSED(error, "%s is fed by streaming, which takes no files; " ADVICE, name);
    if (!offer->max_blob)
        return SEND_REFUSED(error, "%s carries no files; " ADVICE, name);
    for (size_t i = 0; i < found.blob_count; i++)
        if (found.blobs[i].size > (uint64_t)offer->max_blob)
            return SEND_REFUSED(error, "a file has %" PRIu64 " octets, and %s takes at most %d",
                                found.blobs[i].size, name, offer->max_blob);
    if (offer->daily_blobs && found.total > (uint64_t)offer->daily_blobs)
        return SEND_REFUSED(error,
                            "its files have %" PRIu64 " octets, and %s takes at most %d in a day",
                            found.total, name, offer->daily_blobs);
    return !encrypted || offer->encrypted_blobs
               ? SEND_OK
               : SEND_REFUSED(error, "%s keeps no private files; " ADVICE, name);
}

enum send_result upload_fetch(struct upstream *upstream, const struct blob *blob,
                              struct buf *octets, struct error *error)
{
    blobs_ask(&upstream->peer, &blob->id);
    enum blob_answer answer = blobs_read(&upstream->peer, blob, octets);
    if (answer == BLOB_NO_ANSWER)
        return stop(upstream, error);
    if (answer == BLOB_LATER)
        return SEND_WAITING(error, "%s is still fetching one of its files", upstream->node->name);
    return answer == BLOB_CAME ? SEND_OK
                               : SEND_REFUSED(error, "one of its files is neither here nor at %s",
                                              upstream->node->name);
}

static enum send_result stage_one(struct sender *sender, const struct blob *blob,
                                  struct buf *octets, struct error *error)
{
    enum { QUOTED_CHARACTERS = 60 };
    struct upstream *upstream = &sender->upstream;
    struct reply reply;
    enum store_status status = store_read(sender->config->state_dir, &blob->id, octets, error);
    if (status == STORE_FAILED)
        return SEND_STOP;
    /* An edit names the files of its first version, which may have been sent from elsewhere. */
    if (status != STORE_READ)
        return upload_fetch(upstream, blob, octets, error);
    log_detail(sender->log, "sending a file of %zu octets", octets->len);
    if (!blobs_stage(&upstream->peer, &blob->id, buf_span(octets), &reply))
        return stop(upstream, error);
    if (reply.code == 245)
        return SEND_OK;
    /* A full stage or octets spoiled on the way may well not happen on the next connection. */
    bool passing = span_starts(reply.text, "limit") || span_starts(reply.text, "hash");
    struct buf words = {0};
    text_add_line(&words, text_head(reply.text, QUOTED_CHARACTERS));
    error_set(error, passing ? EX_TEMPFAIL : EX_DATAERR,
              "%s answered \"%d %s\" to one of its files", upstream->node->name, reply.code,
              buf_text(&words));
    buf_free(&words);
    return passing ? SEND_WAIT : SEND_REFUSE;
}

enum send_result upload_stage(struct sender *sender, struct span raw, struct error *error)
{
    struct upstream *upstream = &sender->upstream;
    struct attachments found;
    if (!find_blobs(raw, &found, NULL))
        return SEND_OK;
    /* What was staged for another article, and not taken, would count against this one. */
    struct blob_id *staged = &upstream->staged;
    if (*staged->text && !blob_id_equal(staged, &found.blobs[0].id))
        upstream_hang_up(upstream);
    enum send_result result = send_or_stop(upstream_dial(upstream, error));
    struct buf octets = {0};
    *staged = found.blobs[0].id;
    for (size_t i = 0; result == SEND_OK && i < found.blob_count; i++)
        result = stage_one(sender, &found.blobs[i], &octets, error);
    buf_free(&octets);
    return result;
}

enum send_result upload_confirm(struct job *job, struct span raw, struct error *error)
{
    struct upstream *upstream = &job->sender->upstream;
    struct attachments found;
    if (!find_blobs(raw, &found, NULL))
        return SEND_OK;
    if (!upstream_dial(upstream, error))
        return SEND_STOP;
    struct buf octets = {0};
    enum blob_answer answer = BLOB_CAME;
    unsigned lost = 0;
    for (size_t i = 0; i < found.blob_count; i++)
        blobs_ask(&upstream->peer, &found.blobs[i].id);
    for (size_t i = 0; answer != BLOB_NO_ANSWER && i < found.blob_count; i++) {
        answer = blobs_read(&upstream->peer, &found.blobs[i], &octets);
        lost += answer != BLOB_CAME;
    }
    buf_free(&octets);
    if (answer == BLOB_NO_ANSWER)
        return stop(upstream, error);
    if (!lost)
        upstream->staged = (struct blob_id){0};
    job->files_lost += lost;
    return SEND_OK;
}

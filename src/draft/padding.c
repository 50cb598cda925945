#include "draft/padding.h"

#include "article/attachment.h"
#include "draft/sealing.h"
#include "files/enclose.h"

static struct attachments files_of(const struct article *article)
{
    struct attachments found;
    return verdict_ok(attachment_parse(article, &found)) ? found : (struct attachments){0};
}

/* A file that is too large for this peer even without padding will go by another. */
uint64_t padding_limit(const struct sending *sending, const json_t *rule, struct span article)
{
    struct article parsed = article_ours(article);
    struct attachments found = files_of(&parsed);
    uint64_t groups = attachment_max_size(rule, true), peers = (uint64_t)sending->max_blob;
    for (size_t i = 0; i < found.file_count; i++)
        if (found.files[i].size + BLOB_ENCRYPTION_OCTETS > peers)
            return groups;
    return peers - BLOB_ENCRYPTION_OCTETS < groups ? peers - BLOB_ENCRYPTION_OCTETS : groups;
}

/* An edit keeps the files of its first version as they are, unless they no longer fit. */
static bool needs_fitting(const struct article *draft, uint64_t limit)
{
    struct attachments found = files_of(draft);
    bool needs = false;
    for (const struct attachment *file = found.files; file < found.files + found.file_count;
         file++) {
        uint64_t wanted = blob_padded_size(file->size, limit) + BLOB_ENCRYPTION_OCTETS;
        if (file->size > limit)
            return false;
        needs |= draft->supersedes.len ? file->blob.size > wanted : file->blob.size != wanted;
    }
    return needs;
}

static bool replace_stored(struct sending *sending, struct error *error)
{
    struct queued fresh = {0}, *stored = sending->queued;
    bool sealed = sealing_seal(sending->config, NULL, buf_span(&sending->text), &fresh, error);
    if (sealed) {
        buf_truncate(&stored->sealed, 0);
        buf_add(&stored->sealed, buf_span(&fresh.sealed));
        buf_truncate(&stored->blobs, 0);
        buf_add(&stored->blobs, article_ours(buf_span(&sending->text)).blobs);
    }
    queued_free(&fresh);
    return sealed;
}

enum send_result padding_fit(struct sending *sending, const json_t *rule, struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    uint64_t limit = padding_limit(sending, rule, draft.raw);
    if (!needs_fitting(&draft, limit))
        return SEND_OK;
    struct buf fitted = {0};
    buf_add(&fitted, draft.raw);
    if (!enclose_files_within(&fitted, draft.raw, NULL, limit, sending->hold,
                              sending->config->state_dir, error)) {
        buf_free(&fitted);
        return error->status == EX_DATAERR ? SEND_REFUSE : SEND_STOP;
    }
    buf_free(&sending->text);
    sending->text = fitted;
    return send_or_stop(replace_stored(sending, error));
}

#include "rules/files.h"

#include "article/attachment.h"

static struct verdict check_plain(const struct attachments *found, const json_t *rule)
{
    for (size_t i = 0; i < found->file_count; i++)
        if (found->files[i].key.data)
            return verdict_refuse(REASON_SYNTAX, "a plain article gives a key for an attachment");
    if (!attachment_headers_agree(found, false))
        return verdict_refuse(REASON_PERMISSION, "its Attachment and Blobs headers disagree");
    for (size_t i = 0; i < found->file_count; i++)
        if (!attachment_type_allowed(rule, found->files[i].type))
            return verdict_refuse(REASON_PERMISSION, "the group takes no attachments of that type");
    return VERDICT_OK;
}

static struct verdict check_allowed(const struct trial *trial, const struct attachments *found)
{
    const json_t *rule = json_object_get(trial->manifest->json, "attachments");
    if (!rule)
        return verdict_refuse(REASON_PERMISSION, "the group takes no attachments");
    bool encrypted = trial->article->kind == KIND_ENCRYPTED;
    uint64_t max = attachment_max_size(rule, encrypted) + (encrypted ? BLOB_ENCRYPTION_OCTETS : 0);
    for (size_t i = 0; i < found->blob_count; i++)
        if (found->blobs[i].size > max)
            return verdict_refuse(REASON_PERMISSION, "an attachment is too large for the group");
    if (encrypted)
        return verdict_require(!found->file_count, REASON_SYNTAX,
                               "it is encrypted but describes its attachments outside");
    return check_plain(found, rule);
}

struct verdict files_check(struct trial *trial)
{
    struct attachments found;
    struct verdict verdict = attachment_parse(trial->article, &found);
    if (!verdict_ok(verdict) || (!found.blob_count && !found.file_count))
        return verdict;
    if (article_kind_is_control(trial->article->kind))
        return verdict_refuse(REASON_SYNTAX, "a control article has attachments");
    if (!found.blob_count)
        return verdict_refuse(REASON_SYNTAX, "it has Attachment headers but no Blobs");
    trial->extra_bits += attachment_extra_bits(found.total);
    return check_allowed(trial, &found);
}

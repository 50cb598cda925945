#include "rules/files.h"

#include "article/attachment.h"
#include "article/json.h"

enum { POSTAGE_FREE_OCTETS = 65536, ENCRYPTION_OVERHEAD = 40 };

static bool type_allowed(struct span type, const json_t *types)
{
    for (size_t i = 0; i < json_array_size(types); i++) {
        struct span allowed = json_span(json_array_get(types, i)), compared = type;
        if (span_ends(allowed, "/*"))
            compared = span_head(type, --allowed.len);
        if (span_compare_nocase(compared, allowed) == 0)
            return true;
    }
    return !json_is_array(types);
}

static bool headers_agree(const struct attachments *found)
{
    unsigned blobs_described = 0;
    for (size_t i = 0; i < found->file_count; i++) {
        const struct blob *file = &found->files[i].blob;
        size_t j = 0;
        while (j < found->blob_count && !span_equal(found->blobs[j].id, file->id))
            j++;
        if (j == found->blob_count || found->blobs[j].size != file->size)
            return false;
        blobs_described |= 1U << j;
    }
    return blobs_described + 1 == 1U << found->blob_count;
}

static struct verdict check_plain(const struct attachments *found, const json_t *rule)
{
    for (size_t i = 0; i < found->file_count; i++)
        if (found->files[i].has_key)
            return verdict_refuse(REASON_SYNTAX, "a plain article gives a key for an attachment");
    if (!headers_agree(found))
        return verdict_refuse(REASON_PERMISSION, "its Attachment and Blobs headers disagree");
    for (size_t i = 0; i < found->file_count; i++)
        if (!type_allowed(found->files[i].type, json_object_get(rule, "types")))
            return verdict_refuse(REASON_PERMISSION, "the group takes no attachments of that type");
    return VERDICT_OK;
}

static struct verdict check_allowed(const struct trial *trial, const struct attachments *found)
{
    const json_t *rule = json_object_get(trial->manifest->json, "attachments");
    if (!rule)
        return verdict_refuse(REASON_PERMISSION, "the group takes no attachments");
    bool encrypted = trial->article->kind == KIND_ENCRYPTED;
    uint64_t max = (uint64_t)json_integer_value(json_object_get(rule, "max_size")) +
                   (encrypted ? ENCRYPTION_OVERHEAD : 0);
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
    for (uint64_t covered = POSTAGE_FREE_OCTETS; covered < found.total; covered *= 2)
        trial->extra_bits++;
    return check_allowed(trial, &found);
}

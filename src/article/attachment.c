#include "article/attachment.h"

#include "article/json.h"
#include "base/encoding.h"
#include "base/text.h"

#define PREFIX "Attachment-"

enum { POSTAGE_FREE_OCTETS = 65536 };

static const struct blob *find_blob(const struct attachments *found, const struct blob_id *id)
{
    for (size_t i = 0; i < found->blob_count; i++)
        if (blob_id_equal(&found->blobs[i].id, id))
            return &found->blobs[i];
    return NULL;
}

bool attachment_parse_blobs(struct span value, struct attachments *found)
{
    found->blob_count = found->file_count = 0;
    found->total = 0;
    if (!value.data)
        return true;
    for (struct span word, id; text_next_word(&value, &word);) {
        struct blob blob;
        span_next_field(&word, '=', &id);
        if (found->blob_count == ATTACHMENT_MAX || !blob_id_parse(id, &blob.id) ||
            !text_to_number(word, &blob.size) || !blob.size || blob.size > BLOB_MAX_OCTETS ||
            find_blob(found, &blob.id))
            return false;
        found->blobs[found->blob_count++] = blob;
        found->total += blob.size;
    }
    return found->blob_count && found->total <= ATTACHMENT_MAX_TOTAL;
}

static struct span parameter(struct span parameters, const char *wanted)
{
    for (struct span value, name; span_next_field(&parameters, ';', &value);)
        if (span_next_field(&value, '=', &name) && value.data &&
            span_is_nocase(text_trim(name), wanted))
            return text_trim(value);
    return span_make(NULL, 0);
}

static bool decodes_within(struct span text, size_t max)
{
    uint8_t octets[ATTACHMENT_ALT_OCTETS];
    size_t len;
    return encoding_from_base64(text, octets, max, &len);
}

static bool parse_file(struct span value, const struct attachments *found, struct attachment *file)
{
    struct span id = {0};
    span_next_field(&value, ';', &id);
    if (!blob_id_parse(text_trim(id), &file->blob.id))
        return false;
    const struct blob *listed = find_blob(found, &file->blob.id);
    file->blob.size = listed ? listed->size : 0;
    file->type = parameter(value, "type");
    file->name = parameter(value, "name");
    file->alt = parameter(value, "alt");
    file->key = parameter(value, "key");
    return file->type.data && text_to_number(parameter(value, "size"), &file->size) &&
           decodes_within(file->name, ATTACHMENT_NAME_OCTETS) &&
           decodes_within(file->alt, ATTACHMENT_ALT_OCTETS);
}

bool attachment_is_header(struct span name)
{
    struct span digits = span_skip(name, strlen(PREFIX));
    return digits.len && span_is_nocase(span_head(name, strlen(PREFIX)), PREFIX) &&
           digits.data[0] != '0' && span_only(digits, "0123456789");
}

static bool parse_files(struct span head, struct attachments *found)
{
    uint64_t highest = 0;
    unsigned seen = 0;
    for (struct span name, value; article_next_header(&head, &name, &value);) {
        uint64_t number;
        if (!attachment_is_header(name))
            continue;
        if (!span_to_number(span_skip(name, strlen(PREFIX)), ATTACHMENT_MAX, &number) ||
            seen & 1U << number || !parse_file(value, found, &found->files[number - 1]))
            return false;
        seen |= 1U << number;
        found->file_count++;
        highest = number > highest ? number : highest;
    }
    return highest == found->file_count;
}

struct verdict attachment_parse(const struct article *article, struct attachments *found)
{
    if (!attachment_parse_blobs(article->blobs, found))
        return verdict_refuse(REASON_SYNTAX, "its Blobs header is malformed or too large");
    return verdict_require(parse_files(article->head, found), REASON_SYNTAX,
                           "an Attachment header is malformed or out of sequence");
}

bool attachment_headers_agree(const struct attachments *found, bool encrypted)
{
    unsigned described = 0;
    for (const struct attachment *file = found->files; file < found->files + found->file_count;
         file++) {
        const struct blob *blob = find_blob(found, &file->blob.id);
        uint8_t key[BLOB_KEY_SIZE];
        if (!blob ||
            !(encrypted ? blob_fits_encrypted(blob->size, file->size) && attachment_key(file, key)
                        : blob->size == file->size))
            return false;
        described |= 1U << (blob - found->blobs);
    }
    return described + 1 == 1U << found->blob_count;
}

int attachment_extra_bits(uint64_t total)
{
    int bits = 0;
    for (uint64_t covered = POSTAGE_FREE_OCTETS; covered < total; covered *= 2)
        bits++;
    return bits;
}

bool attachment_type_allowed(const json_t *rule, struct span type)
{
    const json_t *types = json_object_get(rule, "types");
    for (size_t i = 0; i < json_array_size(types); i++) {
        struct span allowed = json_span(json_array_get(types, i)), compared = type;
        if (span_ends(allowed, "/*"))
            compared = span_head(type, --allowed.len);
        if (span_compare_nocase(compared, allowed) == 0)
            return true;
    }
    return !json_is_array(types);
}

uint64_t attachment_max_size(const json_t *rule, bool encrypted)
{
    uint64_t stated = (uint64_t)json_integer_value(json_object_get(rule, "max_size"));
    uint64_t most = BLOB_MAX_OCTETS - (encrypted ? BLOB_ENCRYPTION_OCTETS : 0);
    return stated < most ? stated : most;
}

void attachment_add_text(struct buf *out, struct span base64)
{
    uint8_t text[ATTACHMENT_ALT_OCTETS];
    size_t len;
    if (encoding_from_base64(base64, text, sizeof text, &len))
        buf_add(out, span_make(text, len));
}

bool attachment_key(const struct attachment *file, uint8_t key[BLOB_KEY_SIZE])
{
    size_t len;
    return encoding_from_base64(file->key, key, BLOB_KEY_SIZE, &len) && len == BLOB_KEY_SIZE;
}

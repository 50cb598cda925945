#include "article/attachment.h"

#include "base/encoding.h"
#include "base/text.h"

enum { BLOB_DIGITS = 52, NAME_MAX_OCTETS = 128, ALT_MAX_OCTETS = 512 };

static bool is_blob_id(struct span id)
{
    return span_eat(&id, "blob1:") && id.len == BLOB_DIGITS && span_only(id, BASE32_ALPHABET);
}

static bool parse_blobs(struct span value, struct attachments *found)
{
    for (struct span word; text_next_word(&value, &word);) {
        struct blob blob;
        span_next_field(&word, '=', &blob.id);
        if (found->blob_count == ATTACHMENT_MAX || !is_blob_id(blob.id) ||
            !text_to_number(word, &blob.size) || !blob.size || blob.size > ATTACHMENT_MAX_OCTETS)
            return false;
        for (size_t i = 0; i < found->blob_count; i++)
            if (span_equal(found->blobs[i].id, blob.id))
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
    uint8_t octets[ALT_MAX_OCTETS];
    size_t len;
    return encoding_from_base64(text, octets, max, &len);
}

static bool parse_file(struct span value, struct attachment *file)
{
    span_next_field(&value, ';', &file->blob.id);
    file->blob.id = text_trim(file->blob.id);
    file->type = parameter(value, "type");
    file->name = parameter(value, "name");
    file->has_key = parameter(value, "key").data != NULL;
    return is_blob_id(file->blob.id) && file->type.data &&
           text_to_number(parameter(value, "size"), &file->blob.size) &&
           decodes_within(file->name, NAME_MAX_OCTETS) &&
           decodes_within(parameter(value, "alt"), ALT_MAX_OCTETS);
}

static bool parse_files(struct span head, struct attachments *found)
{
    const struct span prefix = SPAN("Attachment-");
    uint64_t highest = 0;
    for (struct span name, value; article_next_header(&head, &name, &value);) {
        struct span digits = span_skip(name, prefix.len);
        if (!digits.len || span_compare_nocase(span_head(name, prefix.len), prefix) != 0 ||
            digits.data[0] == '0' || !span_only(digits, "0123456789"))
            continue;
        uint64_t number;
        if (!span_to_number(digits, ATTACHMENT_MAX, &number) ||
            !parse_file(value, &found->files[number - 1]))
            return false;
        found->file_count++;
        highest = number > highest ? number : highest;
    }
    return highest == found->file_count;
}

struct verdict attachment_parse(const struct article *article, struct attachments *found)
{
    *found = (struct attachments){0};
    if (article->blobs.data && !parse_blobs(article->blobs, found))
        return verdict_refuse(REASON_SYNTAX, "its Blobs header is malformed or too large");
    return verdict_require(parse_files(article->head, found), REASON_SYNTAX,
                           "an Attachment header is malformed or out of sequence");
}

void attachment_add_name(struct buf *out, const struct attachment *file)
{
    uint8_t name[NAME_MAX_OCTETS];
    size_t len;
    if (encoding_from_base64(file->name, name, sizeof name, &len))
        buf_add(out, span_make(name, len));
}

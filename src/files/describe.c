#include "files/describe.h"

#include "article/build.h"
#include "article/json.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "files/picture.h"

#include <inttypes.h>
#include <sodium.h>

static void add_description(struct buf *out, struct span octets, size_t number)
{
    struct file_type type = type_of(octets);
    struct picture picture;
    struct error unreported;
    bool is_picture = picture_inspect(octets, &picture, &unreported);
    char *name = mem_printf("%s-%zu.%s", is_picture ? "image" : "file", number, type.extension);
    buf_printf(out, "; type=%s; size=%zu; name=", type.media, octets.len);
    encoding_add_base64(out, name, strlen(name));
    if (is_picture)
        buf_printf(out, "; dim=%" PRIu32 "x%" PRIu32, picture.width, picture.height);
    free(name);
}

static void set_file_header(struct buf *text, size_t number, struct span value)
{
    char *name = mem_printf("Attachment-%zu", number);
    build_set_header(text, name, value);
    free(name);
}

static void add_headers(struct buf *text, const struct attachments *had, const struct blob *blob,
                        struct span octets, struct span alt, const uint8_t *key)
{
    struct buf value = {0};
    for (size_t i = 0; i <= had->blob_count; i++) {
        const struct blob *next = i < had->blob_count ? &had->blobs[i] : blob;
        buf_printf(&value, "%s%s=%" PRIu64, i ? " " : "", next->id.text, next->size);
    }
    build_set_header(text, "Blobs", buf_span(&value));
    buf_truncate(&value, 0);
    buf_add_text(&value, blob->id.text);
    add_description(&value, octets, had->file_count + 1);
    if (alt.len) {
        buf_add_text(&value, "; alt=");
        encoding_add_base64(&value, alt.data, alt.len);
    }
    if (key) {
        buf_add_text(&value, "; key=");
        encoding_add_base64(&value, key, BLOB_KEY_SIZE);
    }
    set_file_header(text, had->file_count + 1, buf_span(&value));
    buf_free(&value);
}

static bool read_headers(struct span text, struct attachments *found, struct error *error)
{
    struct article article;
    struct verdict verdict = article_split(text, &article);
    if (verdict_ok(verdict))
        verdict = attachment_parse(&article, found);
    return verdict_ok(verdict) || error_set(error, EX_DATAERR, "%s", verdict.detail);
}

static bool check_room(const struct attachments *had, uint64_t size, struct span alt,
                       struct error *error)
{
    if (had->file_count == ATTACHMENT_MAX)
        return error_set(error, EX_DATAERR, "a post can have at most %d files", ATTACHMENT_MAX);
    if (size > BLOB_MAX_OCTETS)
        return error_set(error, EX_DATAERR, "it is too large: a file can have at most %d MiB",
                         BLOB_MAX_OCTETS >> 20);
    if (had->total + size > ATTACHMENT_MAX_TOTAL)
        return error_set(error, EX_DATAERR, "a post can have at most %d MiB of files",
                         ATTACHMENT_MAX_TOTAL >> 20);
    return alt.len <= ATTACHMENT_ALT_OCTETS ||
           error_set(error, EX_DATAERR, "its description has over %d octets",
                     ATTACHMENT_ALT_OCTETS);
}

static void choose_cipher(struct blob_cipher *cipher, struct span text, const struct new_file *file)
{
    if (!file->secret) {
        randombytes_buf(cipher, sizeof *cipher);
        return;
    }
    struct buf occasion = {0};
    buf_printf(&occasion, "file %s up to %" PRIu64 " day %" PRId64 "\n",
               blob_of(file->octets).id.text, file->padding_limit, clock_now() / DAY);
    buf_add(&occasion, text);
    struct hash seed = reading_key_digest(file->secret, buf_span(&occasion));
    randombytes_buf_deterministic(cipher, sizeof *cipher, seed.octets);
    buf_free(&occasion);
}

bool describe_add_file(struct buf *text, struct buf *blob, const struct new_file *file,
                       struct error *error)
{
    struct attachments had = {0};
    struct blob_cipher cipher;
    if (!read_headers(buf_span(text), &had, error))
        return false;
    if (file->encrypt) {
        choose_cipher(&cipher, buf_span(text), file);
        blob_encrypt(blob, file->octets, file->padding_limit, &cipher);
    } else {
        buf_add(blob, file->octets);
    }
    struct blob added = blob_of(buf_span(blob));
    for (size_t i = 0; i < had.blob_count; i++)
        if (blob_id_equal(&had.blobs[i].id, &added.id))
            return true;
    if (!check_room(&had, added.size, file->alt, error))
        return false;
    add_headers(text, &had, &added, file->octets, file->alt, file->encrypt ? cipher.key : NULL);
    return true;
}

void describe_remove_files(struct buf *text)
{
    build_set_header(text, "Blobs", span_make(NULL, 0));
    for (size_t number = 1; number <= ATTACHMENT_MAX; number++)
        set_file_header(text, number, span_make(NULL, 0));
}

static bool refuse_type(struct span type, const json_t *rule, struct error *error)
{
    enum { NAMED_TYPES = 6, TYPE_OCTETS = 40 };
    const json_t *types = json_object_get(rule, "types");
    struct buf list = {0};
    for (size_t i = 0; i < json_array_size(types) && i < NAMED_TYPES; i++)
        buf_printf(&list, "%s%.*s", i ? ", " : "",
                   SPAN_ARG(span_head(json_span(json_array_get(types, i)), TYPE_OCTETS)));
    error_set(error, EX_DATAERR, "it is %.*s, but only these are taken there: %s%s", SPAN_ARG(type),
              list.len ? buf_text(&list) : "none",
              json_array_size(types) > NAMED_TYPES ? " and more" : "");
    buf_free(&list);
    return false;
}

bool describe_check_file(struct span type, uint64_t size, bool encrypted, const json_t *rule,
                         struct error *error)
{
    uint64_t most = attachment_max_size(rule, encrypted);
    if (!rule)
        return error_set(error, EX_DATAERR, "no attachments are taken there; send the text alone");
    if (!attachment_type_allowed(rule, type))
        return refuse_type(type, rule, error);
    return size <= most ||
           error_set(error, EX_DATAERR,
                     "it is too large: %" PRIu64 " octets, and at most %" PRIu64 " are taken there",
                     size, most);
}

bool describe_check(struct span text, const json_t *rule, struct error *error)
{
    struct attachments found = {0};
    if (!read_headers(text, &found, error))
        return false;
    for (size_t i = 0; i < found.file_count; i++) {
        const struct attachment *file = &found.files[i];
        if (!describe_check_file(file->type, file->size, file->key.data, rule, error))
            return error_wrap(error, "file %zu", i + 1);
    }
    return true;
}

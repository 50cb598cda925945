#include "files/attached.h"

#include "files/name.h"
#include "files/picture.h"
#include "files/store.h"

#include <inttypes.h>
#include <stdio.h>

bool attached_parse(const struct article *article, const json_t *rule, struct attachments *found)
{
    bool sound = verdict_ok(attachment_parse(article, found));
    if (sound && found->file_count) {
        bool encrypted = found->files[0].key.data != NULL;
        sound = attachment_headers_agree(found, encrypted);
        for (size_t i = 0; encrypted && i < found->file_count; i++)
            sound = sound && attachment_type_allowed(rule, found->files[i].type);
    }
    if (!sound)
        found->file_count = 0;
    return sound;
}

struct attached attached_of(const struct attachments *found, size_t index)
{
    const struct attachment *from = &found->files[index];
    struct attached file = {.blob = from->blob, .size = from->size, .number = index + 1};
    file.encrypted = found->files[0].key.data && attachment_key(from, file.key);
    struct buf name = {0};
    attachment_add_text(&name, from->name);
    snprintf(file.stated_name, sizeof file.stated_name, "%s", buf_text(&name));
    SPAN_COPY(file.stated_type, from->type);
    buf_free(&name);
    return file;
}

bool attached_read(const char *state_dir, const struct attached *file, struct buf *octets,
                   struct error *error)
{
    enum store_status status = store_read(state_dir, &file->blob.id, octets, error);
    if (status == STORE_MISSING)
        return error_set(error, EX_DATAERR, "it has not been fetched");
    if (status != STORE_READ)
        return false;
    if (octets->len != file->blob.size)
        return error_set(error, EX_DATAERR, "its length is not what the article says");
    return !file->encrypted || blob_decrypt(octets, file->key, file->size) ||
           error_set(error, EX_DATAERR, "it does not open with the key that the article gives");
}

bool attached_load(const char *state_dir, const struct attached *file, struct loaded *loaded,
                   struct error *error)
{
    *loaded = (struct loaded){0};
    if (!attached_read(state_dir, file, &loaded->octets, error))
        return false;
    struct span octets = buf_span(&loaded->octets);
    struct picture picture;
    loaded->type = type_of(octets);
    if (type_belies(loaded->type, span_of(file->stated_type)))
        return error_set(error, EX_DATAERR, "it is labelled as a picture, but is %s",
                         loaded->type.family == TYPE_TEXT ? "text, such as HTML or SVG"
                                                          : "not one");
    if (type_is_picture(loaded->type) && !picture_inspect(octets, &picture, error))
        return false;
    name_add_safe(&loaded->name, span_of(file->stated_name), loaded->type.extension, file->number);
    return true;
}

void attached_release(struct loaded *loaded)
{
    buf_free(&loaded->octets);
    buf_free(&loaded->name);
}

void attached_add_size(struct buf *out, uint64_t octets)
{
    if (octets < 1000)
        buf_printf(out, "%" PRIu64 " byte%s", octets, octets == 1 ? "" : "s");
    else if (octets < 999500)
        buf_printf(out, "%" PRIu64 " kB", (octets + 500) / 1000);
    else if (octets < 999950000)
        buf_printf(out, "%.1f MB", (double)octets / 1e6);
    else
        buf_printf(out, "%.1f GB", (double)octets / 1e9);
}

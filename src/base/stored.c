#include "base/stored.h"

bool stored_damaged(const char *path, const struct stored_format *format, struct error *error)
{
    return error_set(error, EX_IOERR, "cannot read %s: it is damaged; %s", path, format->remedy);
}

enum stored_status stored_parse(struct span text, const char *path,
                                const struct stored_format *format, json_t **object,
                                struct error *error)
{
    *object = json_loadb(text.data, text.len, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(*object, format->member));
    if (version == format->version)
        return STORED_READ;
    json_decref(*object);
    *object = NULL;
    if (version < format->version) {
        stored_damaged(path, format, error);
        return STORED_DAMAGED;
    }
    error_set(error, EX_IOERR, "cannot read %s: a newer version of unseen wrote it; upgrade", path);
    return STORED_FAILED;
}

enum stored_status stored_read(const char *path, const struct stored_format *format,
                               json_t **object, struct error *error)
{
    struct buf text = {0};
    enum file_status read = file_read(path, format->limit, &text, error);
    enum stored_status status = read == FILE_MISSING     ? STORED_MISSING
                                : read == FILE_TOO_LARGE ? STORED_DAMAGED
                                                         : STORED_FAILED;
    *object = NULL;
    if (read == FILE_READ)
        status = stored_parse(buf_span(&text), path, format, object, error);
    buf_free(&text);
    return status;
}

enum file_status stored_as_file_status(enum stored_status status)
{
    return status == STORED_READ      ? FILE_READ
           : status == STORED_MISSING ? FILE_MISSING
                                      : FILE_FAILED;
}

void stored_add_json(struct buf *out, const json_t *object)
{
    char *text = mem_checked(json_dumps(object, JSON_INDENT(1)));
    buf_printf(out, "%s\n", text);
    free(text);
}

bool stored_write(const char *path, const struct stored_format *format, json_t *object,
                  struct error *error)
{
    struct buf text = {0};
    json_object_set_new(mem_checked(object), format->member, json_integer(format->version));
    stored_add_json(&text, object);
    bool written = file_replace(path, buf_span(&text), error);
    buf_free(&text);
    return written;
}

#include "outbox/record.h"

#include "base/limits.h"

enum { RECORD_FORMAT = 1 };

enum file_status record_damaged(const char *path, struct error *error)
{
    error_set(error, EX_IOERR, "cannot read %s: it is damaged; save what you need and remove it",
              path);
    return FILE_FAILED;
}

enum file_status record_read(const char *path, json_t **object, struct error *error)
{
    struct buf contents = {0};
    enum file_status status = file_read(path, LIMIT_DRAFT_OCTETS, &contents, error);
    *object = status == FILE_READ ? json_loadb(buf_text(&contents), contents.len, 0, NULL) : NULL;
    buf_free(&contents);
    json_int_t format = json_integer_value(json_object_get(*object, "format"));
    if (status != FILE_READ || format == RECORD_FORMAT)
        return status;
    json_decref(*object);
    *object = NULL;
    if (format < RECORD_FORMAT)
        return record_damaged(path, error);
    error_set(error, EX_IOERR, "cannot read %s: a newer version of unseen wrote it", path);
    return FILE_FAILED;
}

bool record_write(const char *path, json_t *object, struct error *error)
{
    json_object_set_new(mem_checked(object), "format", json_integer(RECORD_FORMAT));
    char *contents = mem_checked(json_dumps(object, JSON_INDENT(1)));
    bool written = file_replace(path, span_of(contents), error);
    free(contents);
    json_decref(object);
    return written;
}

#include "outbox/record.h"

#include "base/limits.h"

const struct stored_format record_format = {"format", 1, LIMIT_DRAFT_OCTETS,
                                            "save what you need and remove it"};

enum file_status record_damaged(const char *path, struct error *error)
{
    stored_damaged(path, &record_format, error);
    return FILE_FAILED;
}

enum file_status record_read(const char *path, json_t **object, struct error *error)
{
    return stored_as_file_status(stored_read(path, &record_format, object, error));
}

bool record_write(const char *path, json_t *object, struct error *error)
{
    bool written = stored_write(path, &record_format, object, error);
    json_decref(object);
    return written;
}

#include "identity/keyfile.h"

#include "base/limits.h"
#include "base/stored.h"

static const struct stored_format format = {"version", 1, LIMIT_KEY_FILE_OCTETS,
                                            "restore it from a backup, or move it away"};

struct path keyfile_path(const char *state_dir, const char *name, const char *extension)
{
    return path_make("%s/keys/%s.%s", state_dir, name, extension);
}

bool keyfile_make_folder(const char *state_dir, struct error *error)
{
    struct path folder = path_make("%s/keys", state_dir);
    return file_make_folder(folder.text, error);
}

bool keyfile_damaged(const char *path, struct error *error)
{
    return stored_damaged(path, &format, error);
}

enum file_status keyfile_read(const char *path, json_t **object, struct key *key,
                              struct error *error)
{
    enum file_status status = stored_as_file_status(stored_read(path, &format, object, error));
    if (status != FILE_READ ||
        key_parse(span_of(json_string_value(json_object_get(*object, "key"))), key))
        return status;
    json_decref(*object);
    keyfile_damaged(path, error);
    return FILE_FAILED;
}

bool keyfile_write(const char *path, const struct key *key, const char *member, json_t *value,
                   bool (*install)(const char *, struct span, struct error *), struct error *error)
{
    json_t *object = mem_checked(json_pack("{sissso}", format.member, format.version, "key",
                                           key_format(key).text, member, value));
    struct buf text = {0};
    stored_add_json(&text, object);
    bool written = install(path, buf_span(&text), error);
    buf_free(&text);
    json_decref(object);
    return written;
}

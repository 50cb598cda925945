#include "identity/keyfile.h"

#include "base/limits.h"

enum { FORMAT = 1 };

char *keyfile_path(const char *state_dir, const char *name, const char *extension)
{
    return mem_printf("%s/keys/%s.%s", state_dir, name, extension);
}

bool keyfile_make_folder(const char *state_dir, struct error *error)
{
    char *folder = mem_printf("%s/keys", state_dir);
    bool made = file_make_folder(folder, error);
    free(folder);
    return made;
}

bool keyfile_damaged(const char *path, struct error *error)
{
    return error_set(error, EX_IOERR,
                     "cannot read %s: it is damaged; restore it from a backup, or move it away",
                     path);
}

enum file_status keyfile_read(const char *path, json_t **object, struct key *key,
                              struct error *error)
{
    struct buf text = {0};
    enum file_status status = file_read(path, LIMIT_KEY_FILE_OCTETS, &text, error);
    *object = status == FILE_READ ? json_loadb(buf_text(&text), text.len, 0, NULL) : NULL;
    buf_free(&text);
    if (status != FILE_READ)
        return status;
    json_int_t version = json_integer_value(json_object_get(*object, "version"));
    if (version == FORMAT &&
        key_parse(span_of(json_string_value(json_object_get(*object, "key"))), key))
        return FILE_READ;
    json_decref(*object);
    if (version > FORMAT)
        error_set(error, EX_IOERR, "cannot read %s: it is of a newer format; upgrade unseen", path);
    else
        keyfile_damaged(path, error);
    return FILE_FAILED;
}

bool keyfile_write(const char *path, const struct key *key, const char *member, json_t *value,
                   bool (*install)(const char *, struct span, struct error *), struct error *error)
{
    json_t *object = mem_checked(
        json_pack("{sissso}", "version", FORMAT, "key", key_format(key).text, member, value));
    char *json = mem_checked(json_dumps(object, JSON_INDENT(2)));
    char *text = mem_printf("%s\n", json);
    bool written = install(path, span_of(text), error);
    free(text);
    free(json);
    json_decref(object);
    return written;
}

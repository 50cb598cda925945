#include "identity/name.h"

#include "base/file.h"
#include "base/text.h"
#include "identity/keyfile.h"

bool name_load(const struct config *config, const struct key *key, struct buf *name,
               struct error *error)
{
    if (config->name) {
        buf_add_text(name, config->name);
        return true;
    }
    struct path path = keyfile_path(config->state_dir, key_fingerprint(key).text, "name");
    json_t *object;
    struct key named;
    enum file_status status = keyfile_read(path.text, &object, &named, error);
    bool loaded = status == FILE_MISSING;
    if (status == FILE_READ) {
        const char *stored = json_string_value(json_object_get(object, "name"));
        loaded = (stored && key_equal(&named, key)) || keyfile_damaged(path.text, error);
        text_add_line(name, span_of(stored));
        json_decref(object);
    }
    return loaded;
}

bool name_store(const char *state_dir, const struct key *key, struct span name, struct error *error)
{
    struct buf line = {0};
    text_add_line(&line, text_trim(name));
    struct path path = keyfile_path(state_dir, key_fingerprint(key).text, "name");
    bool stored = !line.len || keyfile_write(path.text, key, "name", json_string(buf_text(&line)),
                                             file_replace, error);
    buf_free(&line);
    return stored;
}

#include "requests/wanted.h"

#include "base/encoding.h"
#include "base/lock.h"
#include "base/stored.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

static const struct stored_format format = {"version", 1, 4096, "remove it"};

static struct path path_of(const char *state_dir, const struct msgid *id)
{
    char name[BASE32_LENGTH(MSGID_SIZE) + 1];
    encoding_to_base32(id->octets, MSGID_SIZE, name);
    return path_make("%s/wanted/%s", state_dir, name);
}

bool wanted_add(const char *state_dir, const struct wanted *wanted, struct error *error)
{
    int lock = lock_run_after(state_dir, "wanting", error);
    if (lock < 0)
        return false;
    struct path folder = path_make("%s/wanted", state_dir), path = path_of(state_dir, &wanted->id);
    struct path outside = path_make("%s/.wanted", state_dir);
    json_t *object =
        mem_checked(json_pack("{sI sb sb}", "asked", (json_int_t)wanted->asked, "reader",
                              wanted->from_reader, "private", wanted->is_private));
    bool added = stored_write(outside.text, &format, object, error) &&
                 file_make_folder(folder.text, error) &&
                 file_rename(outside.text, path.text, error);
    json_decref(object);
    close(lock);
    return added;
}

bool wanted_remove(const char *state_dir, const struct msgid *id, struct error *error)
{
    struct path path = path_of(state_dir, id);
    return file_remove(path.text, error);
}

bool wanted_list(const char *state_dir, struct msgid_list *ids, struct error *error)
{
    struct path folder = path_make("%s/wanted", state_dir);
    struct dirent **names = NULL;
    int count = scandir(folder.text, &names, NULL, NULL);
    bool listed = count >= 0 || errno == ENOENT ||
                  error_system(error, EX_IOERR, "cannot list %s", folder.text);
    for (int i = 0; i < count; i++) {
        struct msgid id;
        if (encoding_from_base32(span_of(names[i]->d_name), id.octets, MSGID_SIZE))
            msgid_list_add(ids, id);
        free(names[i]);
    }
    free(names);
    return listed;
}

enum file_status wanted_load(const char *state_dir, const struct msgid *id, struct wanted *wanted,
                             struct error *error)
{
    struct path path = path_of(state_dir, id);
    json_t *object;
    enum stored_status status = stored_read(path.text, &format, &object, error);
    *wanted = (struct wanted){*id, json_integer_value(json_object_get(object, "asked")),
                              json_is_true(json_object_get(object, "reader")),
                              json_is_true(json_object_get(object, "private"))};
    json_decref(object);
    return status == STORED_DAMAGED ? FILE_READ : stored_as_file_status(status);
}

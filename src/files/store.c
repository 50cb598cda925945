#include "files/store.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_OCTETS = 4096 };

static const char *const folders[STORE_PARTS] = {"files", "files/private", "files/own"};

struct path store_folder(const char *state_dir, enum store_part part)
{
    return path_make("%s/%s", state_dir, folders[part]);
}

struct path store_path(const char *state_dir, enum store_part part, const struct blob_id *id)
{
    return path_make("%s/%s/%s", state_dir, folders[part], blob_id_digits(id));
}

bool store_put(const char *state_dir, enum store_part part, const struct blob_id *id,
               struct span octets, struct error *error)
{
    struct path folder = store_folder(state_dir, part);
    struct path path = store_path(state_dir, part, id);
    return file_make_folder(folder.text, error) && file_replace(path.text, octets, error);
}

bool store_has_in(const char *state_dir, enum store_part part, const struct blob_id *id)
{
    struct path path = store_path(state_dir, part, id);
    return access(path.text, F_OK) == 0;
}

bool store_has(const char *state_dir, const struct blob_id *id)
{
    for (enum store_part part = 0; part < STORE_PARTS; part++)
        if (store_has_in(state_dir, part, id))
            return true;
    return false;
}

enum store_status store_read_path(const char *path, const struct blob_id *id, struct buf *out,
                                  struct error *error)
{
    buf_truncate(out, 0);
    enum file_status status = file_read(path, BLOB_MAX_OCTETS, out, error);
    if (status == FILE_MISSING || status == FILE_FAILED)
        return status == FILE_MISSING ? STORE_MISSING : STORE_FAILED;
    struct blob found = blob_of(buf_span(out));
    if (blob_id_equal(&found.id, id))
        return STORE_READ;
    error_set(error, EX_IOERR, "%s is damaged", path);
    return STORE_DAMAGED;
}

enum store_status store_read(const char *state_dir, const struct blob_id *id, struct buf *out,
                             struct error *error)
{
    enum store_status worst = STORE_MISSING;
    for (enum store_part part = 0; part < STORE_PARTS; part++) {
        struct error cause;
        struct path path = store_path(state_dir, part, id);
        enum store_status status = store_read_path(path.text, id, out, &cause);
        if (status == STORE_READ)
            return status;
        if (status >= worst) {
            worst = status;
            *error = cause;
        }
    }
    return worst;
}

/* file_replace holds a lock on its temporary file for as long as it needs it. */
static void remove_if_abandoned(int folder, const char *name)
{
    int fd = openat(folder, name, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        unlinkat(folder, name, 0);
    close(fd);
}

/* False with errno set. */
static bool list_folder(DIR *folder, enum store_part part, bool tidy, struct store_list *list)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return !errno;
        struct span name = span_of(entry->d_name);
        struct stored item = {.part = part};
        struct stat status;
        if (tidy && span_starts(name, ".") && span_ends(name, ".new"))
            remove_if_abandoned(dirfd(folder), entry->d_name);
        if (!blob_id_from_digits(name, &item.blob.id))
            continue;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) != 0) {
            if (errno == ENOENT)
                continue;
            return false;
        }
        item.blob.size = (uint64_t)status.st_size;
        item.written = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
        list->items = mem_grow(list->items, list->count, sizeof item);
        list->items[list->count++] = item;
    }
}

static int oldest_first(const void *a, const void *b)
{
    const struct stored *first = a, *second = b;
    return (first->written > second->written) - (first->written < second->written);
}

bool store_list(const char *state_dir, bool tidy, struct store_list *list, struct error *error)
{
    bool listed = true;
    *list = (struct store_list){0};
    for (enum store_part part = 0; listed && part < STORE_PARTS; part++) {
        struct path path = store_folder(state_dir, part);
        DIR *folder = opendir(path.text);
        listed = (folder ? list_folder(folder, part, tidy, list) : errno == ENOENT) ||
                 error_system(error, EX_IOERR, "cannot read %s", path.text);
        if (folder)
            closedir(folder);
    }
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, oldest_first);
    return listed;
}

/* Not synced: a file that comes back after a crash is removed again by the next sweep. */
bool store_remove(const char *state_dir, const struct stored *item, struct error *error)
{
    struct path path = store_path(state_dir, item->part, &item->blob.id);
    return unlink(path.text) == 0 || errno == ENOENT ||
           error_system(error, EX_IOERR, "cannot remove %s", path.text);
}

uint64_t store_cost(uint64_t size)
{
    return (size + BLOCK_OCTETS - 1) / BLOCK_OCTETS * BLOCK_OCTETS;
}

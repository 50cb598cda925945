#include "files/save.h"

#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>

/* A safe name always has an ending. */
static char *numbered_path(const char *folder, const char *name, size_t number)
{
    const char *slash = span_ends(span_of(folder), "/") ? "" : "/", *ending = strrchr(name, '.');
    return number == 1 ? mem_printf("%s%s%s", folder, slash, name)
                       : mem_printf("%s%s%.*s-%zu%s", folder, slash, (int)(ending - name), name,
                                    number, ending);
}

static bool is_copy(const char *path, const struct stat *status, struct span octets)
{
    struct buf there = {0};
    struct error unreported;
    bool same = S_ISREG(status->st_mode) && (uint64_t)status->st_size == octets.len &&
                file_read(path, octets.len, &there, &unreported) == FILE_READ &&
                span_equal(buf_span(&there), octets);
    buf_free(&there);
    return same;
}

char *save_file(const char *folder, const struct loaded *file, struct error *error)
{
    struct span octets = buf_span(&file->octets);
    if (!file_make_folder(folder, error))
        return NULL;
    for (size_t number = 1;; number++) {
        char *path = numbered_path(folder, buf_text(&file->name), number);
        struct stat status;
        bool taken = lstat(path, &status) == 0;
        if (taken ? is_copy(path, &status, octets) : file_create(path, octets, error))
            return path;
        taken = taken || errno == EEXIST;
        free(path);
        if (!taken)
            return NULL;
    }
}

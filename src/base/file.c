#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct path path_make(const char *format, ...)
{
    struct path path;
    va_list args;
    va_start(args, format);
    vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    return path;
}

enum { READ_SIZE = 16384 };

static void close_keeping_errno(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
}

static char *parent_of(const char *path)
{
    char *copy = span_dup(span_of(path));
    char *parent = span_dup(span_of(dirname(copy)));
    free(copy);
    return parent;
}

enum file_status file_read_fd(int fd, const char *name, size_t limit, struct buf *out,
                              struct error *error)
{
    for (size_t start = out->len; out->len - start <= limit;) {
        size_t had = out->len;
        ssize_t got = read(fd, buf_extend(out, READ_SIZE), READ_SIZE);
        buf_truncate(out, had + (got > 0 ? (size_t)got : 0));
        if (got == 0)
            return FILE_READ;
        if (got < 0 && errno != EINTR) {
            error_system(error, EX_IOERR, "cannot read %s", name);
            return FILE_FAILED;
        }
    }
    error_set(error, EX_IOERR, "cannot read %s: it is larger than %zu octets", name, limit);
    return FILE_TOO_LARGE;
}

enum file_status file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_system(error, EX_IOERR, "cannot read %s", path);
        return errno == ENOENT ? FILE_MISSING : FILE_FAILED;
    }
    enum file_status status = file_read_fd(fd, path, limit, out, error);
    close_keeping_errno(fd);
    return status;
}

bool file_write_fd(int fd, struct span contents)
{
    while (contents.len) {
        ssize_t written = write(fd, contents.data, contents.len);
        if (written < 0 && errno != EINTR)
            return false;
        contents = span_skip(contents, written > 0 ? (size_t)written : 0);
    }
    return true;
}

bool file_sync_parent(const char *path, struct error *error)
{
    char *parent = parent_of(path);
    int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (!synced)
        error_system(error, EX_IOERR, "cannot sync %s", parent);
    if (fd >= 0)
        close_keeping_errno(fd);
    free(parent);
    return synced;
}

/* Opens the temporary file once any other writer has renamed or removed its own. */
static int open_alone(const char *temporary)
{
    for (;;) {
        int fd = open(temporary, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        struct stat opened, named;
        if (fd < 0)
            return -1;
        if (flock(fd, LOCK_EX) != 0 || fstat(fd, &opened) != 0) {
            close_keeping_errno(fd);
            return -1;
        }
        if (lstat(temporary, &named) == 0 && named.st_ino == opened.st_ino)
            return fd;
        close(fd);
    }
}

static bool install(const char *path, struct span contents, bool replace, struct error *error)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *temporary = mem_printf("%.*s.%s.new", (int)(name - path), path, name);
    int fd = open_alone(temporary);
    bool done = fd >= 0 && ftruncate(fd, 0) == 0 && file_write_fd(fd, contents) && fsync(fd) == 0;
    if (done && !replace && faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0) {
        errno = EEXIST;
        done = false;
    }
    done = done && rename(temporary, path) == 0;
    int cause = errno;
    if (!done && fd >= 0)
        unlink(temporary);
    if (fd >= 0)
        close(fd);
    free(temporary);
    errno = cause;
    if (!done)
        return error_system(error, EX_IOERR, "cannot %s %s", replace ? "replace" : "create", path);
    return file_sync_parent(path, error);
}

bool file_replace(const char *path, struct span contents, struct error *error)
{
    return install(path, contents, true, error);
}

bool file_create(const char *path, struct span contents, struct error *error)
{
    return install(path, contents, false, error);
}

bool file_rename(const char *from, const char *to, struct error *error)
{
    if (rename(from, to) != 0)
        return error_system(error, EX_IOERR, "cannot rename %s to %s", from, to);
    return file_sync_parent(to, error) && file_sync_parent(from, error);
}

bool file_remove(const char *path, struct error *error)
{
    if (unlink(path) != 0)
        return errno == ENOENT || error_system(error, EX_IOERR, "cannot remove %s", path);
    return file_sync_parent(path, error);
}

bool file_make_folder(const char *path, struct error *error)
{
    if (faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) == 0)
        return true;
    if (errno == ENOENT && *path) {
        char *parent = parent_of(path);
        bool made = file_make_folder(parent, error);
        free(parent);
        if (!made)
            return false;
    }
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return error_system(error, EX_IOERR, "cannot make the folder %s", path);
    return file_sync_parent(path, error);
}

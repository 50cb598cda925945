#include "spool/folder.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/file.h"
#include "base/limits.h"
#include "spool/name_form.h"
#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FORMAT_LABEL "unseen-spool "
#define RESERVE "reserve"
enum { CLEAN = 'c', DIRTY = 'd', RESERVE_BASE = 3 << 20, CRAMPED = 64 << 20 };

static bool failed(const struct folder *folder, const char *action, struct error *error)
{
    return error_system(error, EX_IOERR, "cannot %s %s", action, folder->path);
}

static bool take_lock(struct folder *folder, enum lock_mode mode, struct error *error)
{
    /* Where that file cannot be had, as on a read-only disk, only fairness is lost. */
    int turn = openat(folder->fd, "turn", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool locked =
        lock_in_turn(folder->lock, mode, turn, clock_ticks() + LIMIT_LOCK_SECONDS * INT64_C(1000));
    int cause = errno;
    if (turn >= 0)
        close(turn);
    if (locked)
        return true;
    errno = cause;
    if (errno != EWOULDBLOCK)
        return failed(folder, "lock", error);
    return error_set(error, EX_TEMPFAIL,
                     "cannot lock %s: another process has held it for %d seconds; is one stopped?",
                     folder->path, LIMIT_LOCK_SECONDS);
}

static bool read_format(struct folder *folder, struct span text, struct error *error)
{
    uint64_t format;
    text = span_trim(text);
    if (span_is(text, FOLDER_UNFINISHED_BACKUP))
        return error_set(error, EX_IOERR, "cannot open %s: it is a backup that was not finished",
                         folder->path);
    folder->format_is_damaged =
        !span_eat(&text, FORMAT_LABEL) || !span_to_number(text, UINT32_MAX, &format) || !format;
    if (folder->format_is_damaged)
        return error_set(error, EX_IOERR,
                         "cannot open %s: its file \"format\" is damaged" SPOOL_REMEDY,
                         folder->path, commands_ctl());
    folder->format = (unsigned)format;
    return format <= SPOOL_FORMAT ||
           error_set(
               error, EX_IOERR,
               "cannot open %s: it has format %u, newer than this program's %d; upgrade unseen",
               folder->path, (unsigned)format, SPOOL_FORMAT);
}

unsigned folder_peek_format(const char *state_dir)
{
    struct folder folder = {.path = mem_printf("%s/spool/format", state_dir)};
    struct buf text = {0};
    struct error ignored;
    bool known = file_read(folder.path, 100, &text, &ignored) == FILE_READ &&
                 read_format(&folder, buf_span(&text), &ignored);
    buf_free(&text);
    free(folder.path);
    return known ? folder.format : 0;
}

bool folder_write_format(const char *path, struct error *error)
{
    struct path file = path_make("%s/format", path);
    char *text = mem_printf(FORMAT_LABEL "%d\n", SPOOL_FORMAT);
    bool written = file_replace(file.text, span_of(text), error);
    free(text);
    return written;
}

bool folder_raise_format(struct folder *folder, struct error *error)
{
    if (folder->format == SPOOL_FORMAT)
        return true;
    char *state_dir = span_dup(span_make(folder->path, strlen(folder->path) - strlen("/spool")));
    if (name_form_record(state_dir, folder->format, error) &&
        folder_write_format(folder->path, error))
        folder->format = SPOOL_FORMAT;
    free(state_dir);
    return folder->format == SPOOL_FORMAT;
}

bool folder_has(const struct folder *folder, const char *name)
{
    return faccessat(folder->fd, name, F_OK, 0) == 0;
}

bool folder_is_database(struct span name)
{
    return span_is(name, FOLDER_DATABASE) || span_is(name, FOLDER_SPARE) ||
           span_starts(name, "log.");
}

static enum folder_status check_format(struct folder *folder, bool create, struct error *error)
{
    struct path path = path_make("%s/format", folder->path);
    struct buf text = {0};
    enum file_status found = file_read(path.text, 100, &text, error);
    enum folder_status status = FOLDER_FAILED;
    bool fresh = found == FILE_MISSING && !folder_has(folder, FOLDER_DATABASE);
    if (fresh && !create) {
        status = FOLDER_ABSENT;
    } else if (fresh) {
        status = folder_raise_format(folder, error) ? FOLDER_OPEN : FOLDER_FAILED;
    } else if (found != FILE_FAILED && read_format(folder, buf_span(&text), error)) {
        status = FOLDER_OPEN;
    }
    buf_free(&text);
    return status;
}

/* Berkeley DB would obey this file over our settings, and offers no way to say that it must not. */
static bool set_config_aside(struct folder *folder, struct error *error)
{
    return !folder_has(folder, "DB_CONFIG") ||
           renameat(folder->fd, "DB_CONFIG", folder->fd, "DB_CONFIG.ignored") == 0 ||
           errno == ENOENT || failed(folder, "rename DB_CONFIG in", error);
}

enum folder_status folder_open(struct folder *folder, const char *state_dir, enum lock_mode mode,
                               struct error *error)
{
    bool create = mode == LOCK_EXCLUSIVE;
    *folder = (struct folder){.path = mem_printf("%s/spool", state_dir), .fd = -1, .lock = -1};
    if (create && !file_make_folder(folder->path, error))
        return FOLDER_FAILED;
    folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd < 0 && errno == ENOENT && !create)
        return FOLDER_ABSENT;
    if (folder->fd >= 0)
        folder->lock =
            openat(folder->fd, "lock", (create ? O_RDWR : O_RDONLY) | O_CREAT | O_CLOEXEC, 0600);
    if (folder->lock < 0) {
        failed(folder, "open", error);
        return FOLDER_FAILED;
    }
    if (!take_lock(folder, mode, error) || !set_config_aside(folder, error))
        return FOLDER_FAILED;
    return check_format(folder, create, error);
}

void folder_close(struct folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    if (folder->fd >= 0)
        close(folder->fd);
    free(folder->path);
    *folder = (struct folder){.fd = -1, .lock = -1};
}

bool folder_is_clean(const struct folder *folder)
{
    char mark;
    return pread(folder->lock, &mark, 1, 0) == 1 && mark == CLEAN &&
           folder_has(folder, FOLDER_DATABASE);
}

bool folder_mark_dirty(struct folder *folder, struct error *error)
{
    return (pwrite(folder->lock, &(char){DIRTY}, 1, 0) == 1 && fdatasync(folder->lock) == 0) ||
           failed(folder, "write to", error);
}

bool folder_sync(const struct folder *folder, struct error *error)
{
    return fsync(folder->fd) == 0 || failed(folder, "write to", error);
}

bool folder_mark_clean(struct folder *folder, struct error *error)
{
    /* The mark need not last: losing it costs one needless recovery. */
    return folder_sync(folder, error) &&
           (pwrite(folder->lock, &(char){CLEAN}, 1, 0) == 1 || failed(folder, "write to", error));
}

static bool resize_reserve(struct folder *folder, off_t size, struct error *error)
{
    int fd = openat(folder->fd, RESERVE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;
    bool done = fd >= 0 && fstat(fd, &status) == 0;
    if (done && status.st_size > size) {
        done = ftruncate(fd, size) == 0;
    } else if (done && status.st_size < size) {
        int cause = posix_fallocate(fd, 0, size);
        /* A failed attempt may have taken all the room that there was. */
        done = cause == 0;
        if (!done && ftruncate(fd, status.st_size) == 0)
            errno = cause;
    }
    if (!done)
        failed(folder, "make room in", error);
    if (fd >= 0)
        close(fd);
    return done;
}

/* Each step of a compaction logs the list of free pages twice, at 16 octets for each page. */
uint64_t folder_compaction_octets(const struct folder *folder)
{
    enum { OCTETS_PER_LOGGED_OCTET = 100 };
    struct stat status;
    return fstatat(folder->fd, FOLDER_DATABASE, &status, 0) == 0
               ? (uint64_t)status.st_size / OCTETS_PER_LOGGED_OCTET
               : 0;
}

/* In whole megabytes, so that it seldom changes. */
static off_t reserve_for(const struct folder *folder, size_t octets)
{
    return RESERVE_BASE + (off_t)((folder_compaction_octets(folder) + 2 * octets) >> 20 << 20);
}

bool folder_reserve(struct folder *folder, size_t octets, struct error *error)
{
    return resize_reserve(folder, reserve_for(folder, octets), error);
}

void folder_reclaim(struct folder *folder)
{
    struct error ignored;
    for (off_t size = reserve_for(folder, 0); folder->released && size > 0;
         size -= RESERVE_BASE / 12)
        folder->released = !resize_reserve(folder, size, &ignored);
}

uint64_t folder_free_octets(const struct folder *folder)
{
    struct statvfs disk;
    return fstatvfs(folder->fd, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : CRAMPED;
}

bool folder_is_cramped(const struct folder *folder)
{
    return folder_free_octets(folder) < CRAMPED;
}

bool folder_release_if_cramped(struct folder *folder)
{
    if (!folder_is_cramped(folder))
        return false;
    unlinkat(folder->fd, RESERVE, 0);
    folder->released = true;
    return true;
}

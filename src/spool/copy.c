#include "spool/copy.h"

#include "base/caller.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/limits.h"
#include "spool/backup_mark.h"
#include "spool/session.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_OCTETS = 1 << 20, OPEN_FOLDERS = 8 };

typedef bool name_filter(struct span name);

/* Not locks, files half written, the scratch file of a ripening, or a damaged spool. */
static bool is_state(struct span name)
{
    return !span_starts(name, ".") && !span_ends(name, ".lock") && !span_ends(name, ".work") &&
           !span_is(name, "spool") && !span_starts(name, "spool.damaged") &&
           !span_is(name, "lost+found");
}

/* The lock file holds the mark that says that the database is clean. */
static bool is_database(struct span name)
{
    return folder_is_database(name) || span_is(name, BACKUP_MARK) || span_is(name, "lock") ||
           span_is(name, "turn");
}

static bool copy_octets(int in, int out)
{
    char *block = mem_alloc(BLOCK_OCTETS, 1);
    ssize_t got;
    while ((got = read(in, block, BLOCK_OCTETS)) > 0 &&
           file_write_fd(out, span_make(block, (size_t)got)))
        continue;
    free(block);
    return got == 0;
}

/* The time is kept, since attached files make way by it. */
static bool copy_file(int in, struct timespec written, const char *from, const char *to,
                      struct error *error)
{
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = out >= 0 && copy_octets(in, out);
    if (copied)
        futimens(out, (struct timespec[]){written, written});
    if (out >= 0 && close(out) != 0)
        copied = false;
    return copied || error_system(error, EX_IOERR, "cannot copy %s to %s", from, to);
}

/* The copy may be written with the caller's rights; the state is always read with our own. */
static int open_state(const char *path)
{
    bool before = caller_act(false);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    caller_act(before);
    return fd;
}

static int list_state(const char *path, struct dirent ***names)
{
    bool before = caller_act(false);
    int count = scandir(path, names, NULL, NULL);
    caller_act(before);
    return count;
}

static bool copy_entry(const char *from, const char *to, struct error *error);

static bool copy_folder(const char *from, const char *to, name_filter *wanted, struct error *error)
{
    struct dirent **names;
    int count = list_state(from, &names);
    if (count < 0)
        return errno == ENOENT || error_system(error, EX_IOERR, "cannot list %s", from);
    bool copied = file_make_folder(to, error);
    for (int i = 0; i < count; i++) {
        struct path source = path_make("%s/%s", from, names[i]->d_name);
        struct path target = path_make("%s/%s", to, names[i]->d_name);
        if (copied && wanted(span_of(names[i]->d_name)))
            copied = copy_entry(source.text, target.text, error);
        free(names[i]);
    }
    free(names);
    return copied;
}

/* A file that has gone since it was listed, such as a draft just sent, is left out. */
static bool copy_entry(const char *from, const char *to, struct error *error)
{
    int fd = open_state(from);
    struct stat status;
    bool copied;
    if (fd < 0 || fstat(fd, &status) != 0)
        copied = errno == ENOENT || error_system(error, EX_IOERR, "cannot read %s", from);
    else if (!S_ISDIR(status.st_mode))
        copied = !S_ISREG(status.st_mode) || copy_file(fd, status.st_mtim, from, to, error);
    /* Drafts move between the outbox's folders only under a lock on it. */
    else if (lock_until(fd, LOCK_SHARED, clock_ticks() + INT64_C(1000) * LIMIT_LOCK_SECONDS))
        copied = copy_folder(from, to, is_state, error);
    else
        copied = error_system(error, EX_TEMPFAIL, "cannot lock %s", from);
    if (fd >= 0)
        close(fd);
    return copied;
}

/* A session that reads has recovered the database, and keeps writers out.  format stays empty if
 * there is no spool. */
static bool copy_spool(const char *state_dir, const char *to, struct buf *format,
                       uint64_t *sequence, struct error *error)
{
    bool as_caller = caller_act(false);
    struct spool *spool = spool_open_to_read(state_dir, error);
    bool copied = spool;
    if (spool && spool->env) {
        struct path path = path_make("%s/format", spool->folder.path);
        copied = file_read(path.text, BLOCK_OCTETS, format, error) == FILE_READ;
        caller_act(as_caller);
        copied = copied && copy_folder(spool->folder.path, to, is_database, error) &&
                 backup_mark_write(to, error);
        caller_act(false);
    }
    if (spool) {
        *sequence = spool_last_sequence(spool);
        copied = spool_close(spool, error) && copied;
    }
    caller_act(as_caller);
    return copied;
}

/* A disk's lost+found is not ours, and need not be readable. */
static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced || type == FTW_DNR || (fd < 0 && strstr(path, "/lost+found")) ? 0 : -1;
}

/* Done last, so that a pull waits for the copying alone. */
static bool sync_all(const char *folder, struct error *error)
{
    return nftw(folder, sync_entry, OPEN_FOLDERS, 0) == 0 ||
           error_system(error, EX_IOERR, "cannot sync %s", folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    if (place->level && !strstr(path, "/lost+found") && !span_ends(span_of(path), "/spool/format"))
        remove(path);
    return 0;
}

/* The mark goes last, so that what is left is never taken for a backup. */
static void undo(const char *to, const char *spool, const char *mark)
{
    struct path inside = path_make("%s/.", to);
    nftw(inside.text, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    unlink(mark);
    rmdir(spool);
}

/* In place and at once: a spool whose format is anything else, even nothing, is refused. */
static bool mark_unfinished(const char *mark, struct error *error)
{
    int fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool marked = (fd >= 0 && file_write_fd(fd, SPAN(FOLDER_UNFINISHED_BACKUP "\n"))) ||
                  error_system(error, EX_IOERR, "cannot create %s", mark);
    if (fd >= 0)
        close(fd);
    return marked;
}

void copy_discard(const char *to)
{
    struct path spool = path_make("%s/spool", to), mark = path_make("%s/format", spool.text);
    struct error ignored;
    file_replace(mark.text, SPAN(FOLDER_UNFINISHED_BACKUP "\n"), &ignored);
    undo(to, spool.text, mark.text);
}

bool copy_state(const char *state_dir, const char *to, copy_amender *amend, struct error *error)
{
    uint64_t sequence = 0;
    struct path spool = path_make("%s/spool", to), mark = path_make("%s/format", spool.text);
    struct buf format = {0};
    bool ours = mkdir(spool.text, 0700) == 0 ||
                error_system(error, EX_IOERR, "cannot make the folder %s", spool.text);
    /* The cursor goes before the spool, so that it claims no more than the copy holds. */
    bool copied = ours && mark_unfinished(mark.text, error) && sync_all(to, error) &&
                  copy_folder(state_dir, to, is_state, error) &&
                  copy_spool(state_dir, spool.text, &format, &sequence, error) &&
                  amend(to, sequence, error) && sync_all(to, error) &&
                  (format.len ? file_replace(mark.text, buf_span(&format), error)
                              : file_remove(mark.text, error));
    if (ours && !copied)
        undo(to, spool.text, mark.text);
    buf_free(&format);
    return copied;
}

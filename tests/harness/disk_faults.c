/* Preloaded into a program, this counts the calls that change files under $FAULT_UNDER, and spoils
 * number $FAULT_AT.  $FAULT is "kill", or an errno.  ENOSPC lasts, as a full disk does, for the
 * calls that need room.  The name of the spoiled call goes to the file $FAULT_NOTE. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum need { NEEDS_NO_ROOM, NEEDS_ROOM };

static atomic_long calls;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void note(const char *call, const char *path)
{
    FILE *file = fopen(setting("FAULT_NOTE"), "w");
    if (file) {
        fprintf(file, "%s %s", call, path);
        fclose(file);
    }
}

static bool path_fails(const char *call, const char *path, enum need need)
{
    const char *under = setting("FAULT_UNDER");
    if (strncmp(path, under, strlen(under)) != 0)
        return false;
    long number = ++calls, spoiled = strtol(setting("FAULT_AT"), NULL, 10);
    int cause = (int)strtol(setting("FAULT"), NULL, 10);
    if (number == spoiled)
        note(call, path);
    if (number >= spoiled && !cause)
        kill(getpid(), SIGKILL);
    if (number != spoiled && !(number > spoiled && cause == ENOSPC && need == NEEDS_ROOM))
        return false;
    errno = cause;
    return true;
}

static bool fd_fails(const char *call, int fd, enum need need)
{
    char name[64], path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return readlink(name, path, sizeof path - 1) > 0 && path_fails(call, path, need);
}

/* Defines name under another C name, so as not to clash with libc's own declaration. */
#define INTERCEPT(type, name, parameters, arguments, fails, failure)                               \
    type spoiled_##name parameters __asm__(#name);                                                 \
    type spoiled_##name parameters                                                                 \
    {                                                                                              \
        __typeof__(&spoiled_##name) real;                                                          \
        *(void **)&real = dlsym(RTLD_NEXT, #name);                                                 \
        return (fails) ? (failure) : real arguments;                                               \
    }

INTERCEPT(ssize_t, write, (int fd, const void *data, size_t len), (fd, data, len),
          fd_fails("write", fd, NEEDS_ROOM), -1)
INTERCEPT(ssize_t, pwrite, (int fd, const void *data, size_t len, off_t at), (fd, data, len, at),
          fd_fails("pwrite", fd, NEEDS_ROOM), -1)
INTERCEPT(ssize_t, pwrite64, (int fd, const void *data, size_t len, off64_t at),
          (fd, data, len, at), fd_fails("pwrite", fd, NEEDS_ROOM), -1)
INTERCEPT(int, posix_fallocate, (int fd, off_t at, off_t len), (fd, at, len),
          fd_fails("fallocate", fd, NEEDS_ROOM), errno)
INTERCEPT(int, ftruncate, (int fd, off_t len), (fd, len), fd_fails("truncate", fd, NEEDS_NO_ROOM),
          -1)
INTERCEPT(int, fsync, (int fd), (fd), fd_fails("fsync", fd, NEEDS_NO_ROOM), -1)
INTERCEPT(int, fdatasync, (int fd), (fd), fd_fails("fdatasync", fd, NEEDS_NO_ROOM), -1)
INTERCEPT(int, rename, (const char *from, const char *to), (from, to),
          path_fails("rename", to, NEEDS_NO_ROOM), -1)
INTERCEPT(int, unlink, (const char *path), (path), path_fails("unlink", path, NEEDS_NO_ROOM), -1)
INTERCEPT(int, mkdir, (const char *path, mode_t mode), (path, mode),
          path_fails("mkdir", path, NEEDS_ROOM), -1)

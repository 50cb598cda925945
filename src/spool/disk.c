#include "spool/disk.h"

#include "base/file.h"
#include "spool/page.h"

#include <db.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The library's hooks take no context. */
static _Thread_local int failure;
static _Thread_local bool expects_zeros;

static int outcome(bool done)
{
    if (!done && !failure)
        failure = errno;
    return errno = failure;
}

/* The log is written by the same hook, and may have a piece of the size of a page. */
static bool is_page_with_leftovers(int fd, const void *data, size_t len)
{
    return len == PAGE_OCTETS && page_has_leftovers(data) &&
           page_is_sound(data, (uint32_t)(lseek(fd, 0, SEEK_CUR) / PAGE_OCTETS));
}

static ssize_t read_at(int fd, void *data, size_t len, off_t at)
{
    static const struct page zeros;
    ssize_t got = pread(fd, data, len, at);
    if (got == PAGE_OCTETS && !expects_zeros && memcmp(data, &zeros, PAGE_OCTETS) == 0)
        memset(data, 1, 1);
    return got;
}

static ssize_t write_all(int fd, const void *data, size_t len)
{
    struct page cleared;
    if (is_page_with_leftovers(fd, data, len)) {
        data = memcpy(&cleared, data, sizeof cleared);
        page_clear_leftovers(&cleared);
    }
    return outcome(!failure && file_write_fd(fd, span_make(data, len))) ? -1 : (ssize_t)len;
}

static int sync_file(int fd)
{
    return outcome(!failure && fdatasync(fd) == 0);
}

static int truncate_file(int fd, off_t size)
{
    return outcome(!failure && ftruncate(fd, size) == 0);
}

static int rename_file(const char *from, const char *to)
{
    return outcome(!failure && rename(from, to) == 0);
}

/* A file that stays only takes room. */
static int remove_file(const char *path)
{
    if (failure)
        return errno = failure;
    return unlink(path) == 0 ? 0 : errno;
}

/* The unused part of a new page is written as it was found, and freed memory may hold a secret.
 * Lack of memory aborts, since the library would often report it as damage. */
static void *allocate_cleared(size_t size)
{
    return mem_alloc(1, size);
}

static void *resize(void *old, size_t size)
{
    return mem_resize(old, 1, size);
}

static void install_hooks(void)
{
    db_env_set_func_malloc(allocate_cleared);
    db_env_set_func_realloc(resize);
    db_env_set_func_pread(read_at);
    db_env_set_func_write(write_all);
    db_env_set_func_fsync(sync_file);
    db_env_set_func_ftruncate(truncate_file);
    db_env_set_func_rename(rename_file);
    db_env_set_func_unlink(remove_file);
}

void disk_begin(bool recovering)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_hooks);
    failure = 0;
    expects_zeros = recovering;
}

int disk_failure(void)
{
    return failure;
}

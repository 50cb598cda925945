/* Preloaded into a program, this counts its allocations and those of its libraries, and fails
 * number $FAULT_AT.  It adds a line to the file $FAULT_NOTE with the library or program that asked:
 * for the one that failed, or for all if $FAULT_AT is 0. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static atomic_long calls;

static void note(const void *caller)
{
    const char *path = getenv("FAULT_NOTE");
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    Dl_info place;
    const char *name = dladdr(caller, &place) ? place.dli_fname : "?";
    struct iovec line[] = {{(void *)name, strlen(name)}, {"\n", 1}};
    if (fd < 0 || writev(fd, line, 2) < 0)
        abort();
    close(fd);
}

static bool fails(const void *caller)
{
    const char *setting = getenv("FAULT_AT");
    if (!setting)
        return false;
    long spoiled = strtol(setting, NULL, 10);
    bool failing = ++calls == spoiled;
    if (failing || !spoiled)
        note(caller);
    if (failing)
        errno = ENOMEM;
    return failing;
}

/* Defines name under another C name, so as not to clash with libc's own declaration.  The real one
 * is reached by glibc's second name for it, since dlsym itself allocates. */
#define INTERCEPT(name, parameters, arguments)                                                     \
    void *real_##name parameters __asm__("__libc_" #name);                                         \
    void *spoiled_##name parameters __asm__(#name);                                                \
    void *spoiled_##name parameters                                                                \
    {                                                                                              \
        return fails(__builtin_return_address(0)) ? NULL : real_##name arguments;                  \
    }

INTERCEPT(malloc, (size_t size), (size))
INTERCEPT(calloc, (size_t count, size_t size), (count, size))
INTERCEPT(realloc, (void *old, size_t size), (old, size))

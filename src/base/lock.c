#include "base/lock.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool lock_until(int fd, enum lock_mode mode, int64_t deadline)
{
    /* flock has no time limit of its own, and a stopped holder must not hang everyone. */
    while (flock(fd, (mode == LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || clock_ticks() >= deadline)
            return false;
        clock_sleep(1);
    }
    return true;
}

int lock_run(const char *state_dir, const char *job, struct error *error)
{
    char *path = mem_printf("%s/.%s.lock", state_dir, job);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_system(error, EX_IOERR, "cannot open %s", path);
    } else if (!lock_until(fd, LOCK_EXCLUSIVE, 0)) {
        if (errno == EWOULDBLOCK)
            error_set(error, EX_TEMPFAIL, "cannot lock %s: another %s is running", path, job);
        else
            error_system(error, EX_IOERR, "cannot lock %s", path);
        close(fd);
        fd = -1;
    }
    free(path);
    return fd;
}

/* The lines are locks on ranges of one empty file, so the kernel clears up after a dead process.
 * Each line has a range, in which a waiter locks the octet whose offset is the time of its arrival.
 * It is first when no earlier octet is locked. */
#include "serve/login_turn.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LINE_BITS = 46, RECHECK_MILLISECONDS = 20 };

struct wait {
    int fd;
    struct pollfd hangup;
    int64_t deadline;
};

static bool lock_octet(int fd, int64_t offset)
{
    return fcntl(fd, F_OFD_SETLK,
                 &(struct flock){.l_type = F_WRLCK, .l_start = offset, .l_len = 1}) == 0;
}

static bool was_taken(void)
{
    return errno == EAGAIN || errno == EACCES;
}

/* False with errno set, to ETIMEDOUT if it gave up. */
static bool get_to_front(struct wait *wait, uint16_t line)
{
    int64_t start = (int64_t)line << LINE_BITS, ticket = start + 2 + clock_ticks();
    for (; !lock_octet(wait->fd, ticket); ticket++)
        if (!was_taken())
            return false;
    for (int pause = 0; poll(&wait->hangup, 1, pause) <= 0 && clock_ticks() < wait->deadline;
         pause = RECHECK_MILLISECONDS) {
        struct flock earlier = {.l_type = F_WRLCK, .l_start = start, .l_len = ticket - start};
        if (fcntl(wait->fd, F_OFD_GETLK, &earlier) != 0)
            return false;
        /* The first octet settles it between two that arrive together. */
        if (earlier.l_type == F_UNLCK && lock_octet(wait->fd, start))
            return true;
    }
    errno = ETIMEDOUT;
    return false;
}

int login_turn_take(const char *state_dir, uint16_t source, struct pollfd hangup, int64_t deadline,
                    struct error *error)
{
    if (!file_make_folder(state_dir, error))
        return -1;
    struct path path = path_make("%s/.login.lock", state_dir);
    struct wait wait = {open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600), hangup, deadline};
    bool taken = wait.fd >= 0 && (!source || get_to_front(&wait, source)) && get_to_front(&wait, 0);
    if (!taken && errno == ETIMEDOUT)
        error_set(error, EX_TEMPFAIL, "too many logins are being tried; try again later");
    else if (!taken)
        error_system(error, EX_IOERR, "cannot lock %s", path.text);
    if (!taken && wait.fd >= 0)
        close(wait.fd);
    return taken ? wait.fd : -1;
}

#include "base/lock.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* How long a waiter keeps its turn without a sign of life. */
enum { TURN_TICKS = 250 };

/* Takes or renews the turn.  The offsets in the file stand for times, and the waiter locks those
 * from now to a little ahead.  Once it stops doing so, the present moves past what it has locked.
 */
static bool has_turn(int turn_fd)
{
    struct flock ahead = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = clock_ticks(), .l_len = TURN_TICKS};
    return turn_fd < 0 || fcntl(turn_fd, F_OFD_SETLK, &ahead) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

bool lock_in_turn(int fd, enum lock_mode mode, int turn_fd, int64_t deadline)
{
    /* flock has no time limit of its own, and a stopped holder must not hang everyone. */
    do {
        if (has_turn(turn_fd)) {
            if (flock(fd, (mode == LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0)
                return true;
            if (errno != EWOULDBLOCK)
                return false;
        }
        clock_sleep(1);
    } while (clock_ticks() < deadline);
    errno = EWOULDBLOCK;
    return false;
}

bool lock_until(int fd, enum lock_mode mode, int64_t deadline)
{
    return lock_in_turn(fd, mode, -1, deadline);
}

enum lock_place lock_take_place(const char *state_dir, const char *job, int places)
{
    struct path path = path_make("%s/.%s.lock", state_dir, job);
    int fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return LOCK_PLACES_UNKNOWN;
    /* Each octet of the file stands for a place. */
    enum lock_place result = LOCK_PLACES_FULL;
    for (int place = 0; place < places && result == LOCK_PLACES_FULL; place++) {
        struct flock octet = {.l_type = F_WRLCK, .l_start = place, .l_len = 1};
        if (fcntl(fd, F_OFD_SETLK, &octet) == 0)
            return LOCK_PLACE_TAKEN;
        if (errno != EAGAIN && errno != EACCES)
            result = LOCK_PLACES_UNKNOWN;
    }
    close(fd);
    return result;
}

static int take_job(const char *state_dir, const char *job, bool waits, struct error *error)
{
    struct path path = path_make("%s/.%s.lock", state_dir, job);
    int fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_system(error, EX_IOERR, "cannot open %s", path.text);
    } else if (flock(fd, waits ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            error_set(error, EX_TEMPFAIL, "cannot lock %s: another %s is running", path.text, job);
        else
            error_system(error, EX_IOERR, "cannot lock %s", path.text);
        close(fd);
        fd = -1;
    }
    return fd;
}

int lock_path(const char *path, bool is_folder, enum lock_mode mode, int seconds,
              struct error *error)
{
    /* NFS gives an exclusive lock only on a file that is open for writing. */
    int fd = open(path, O_CLOEXEC | (is_folder ? O_RDONLY | O_DIRECTORY : O_RDWR | O_CREAT), 0600);
    bool locked = fd >= 0 && lock_until(fd, mode, clock_ticks() + INT64_C(1000) * seconds);
    int cause = errno;
    if (!locked)
        error_system(error, cause == EWOULDBLOCK ? EX_TEMPFAIL : EX_IOERR, "cannot lock %s", path);
    if (!locked && fd >= 0)
        close(fd);
    errno = cause;
    return locked ? fd : -1;
}

int lock_run(const char *state_dir, const char *job, struct error *error)
{
    return take_job(state_dir, job, false, error);
}

int lock_run_after(const char *state_dir, const char *job, struct error *error)
{
    return take_job(state_dir, job, true, error);
}

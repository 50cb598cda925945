#include "base/caller.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <unistd.h>

struct ids {
    uid_t real_user, service_user, caller_user;
    gid_t real_group, service_group, caller_group;
};

static struct ids get_ids(void)
{
    struct ids ids = {0};
    getresuid(&ids.real_user, &ids.service_user, &ids.caller_user);
    getresgid(&ids.real_group, &ids.service_group, &ids.caller_group);
    return ids;
}

int caller_passphrase_file(void)
{
    uint64_t fd;
    return span_to_number(span_of(getenv("UNSEEN_PASSPHRASE_FD")), INT_MAX, &fd) ? (int)fd : -1;
}

bool caller_start(struct error *error)
{
    if (caller_passphrase_file() >= 0)
        fcntl(caller_passphrase_file(), F_SETFD, FD_CLOEXEC);
    struct ids ids = get_ids();
    return ids.real_user == ids.service_user ||
           (setresgid(ids.service_group, ids.service_group, ids.real_group) == 0 &&
            setresuid(ids.service_user, ids.service_user, ids.real_user) == 0) ||
           error_system(error, EX_OSERR, "cannot give up the caller's rights");
}

bool caller_act(bool as_caller)
{
    struct ids ids = get_ids();
    if (ids.caller_user == ids.service_user)
        return false;
    setfsgid(as_caller ? ids.caller_group : ids.service_group);
    return (uid_t)setfsuid(as_caller ? ids.caller_user : ids.service_user) == ids.caller_user;
}

int caller_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 || errno != EACCES)
        return fd;
    bool before = caller_act(true);
    fd = open(path, O_RDONLY | O_CLOEXEC);
    caller_act(before);
    return fd;
}

enum file_status caller_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    int fd = caller_open(path);
    if (fd < 0) {
        error_system(error, EX_IOERR, "cannot read %s", path);
        return errno == ENOENT ? FILE_MISSING : FILE_FAILED;
    }
    enum file_status status = file_read_fd(fd, path, limit, out, error);
    close(fd);
    return status;
}

bool caller_become(void)
{
    struct ids ids = get_ids();
    if (ids.caller_user == ids.service_user)
        return true;
    const struct passwd *entry = getpwuid(ids.caller_user);
    return setresgid(ids.caller_group, ids.caller_group, ids.caller_group) == 0 &&
           setresuid(ids.caller_user, ids.caller_user, ids.caller_user) == 0 &&
           setenv("HOME", entry ? entry->pw_dir : "/", 1) == 0;
}

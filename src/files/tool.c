#include "files/tool.h"

#include "base/file.h"
#include "base/limits.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127, STREAMS = 3 };

static bool cap(unsigned resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    if (limit.rlim_cur > most)
        limit.rlim_cur = most;
    return setrlimit(resource, &limit) == 0;
}

/* In the child.  Returns only if the program cannot be started. */
static void start(const char *const *arguments, const char *const *environment,
                  const int streams[STREAMS])
{
    for (int i = 0; i < STREAMS; i++)
        if (dup2(streams[i], i) < 0)
            return;
    if (!cap(RLIMIT_DATA, (rlim_t)LIMIT_REENCODE_MEBIBYTES << 20) ||
        !cap(RLIMIT_FSIZE, LIMIT_PICTURE_OCTETS) || !cap(RLIMIT_CORE, 0))
        return;
    signal(SIGALRM, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    alarm(LIMIT_REENCODE_SECONDS);
    execvpe(arguments[0], (char *const *)arguments, (char *const *)environment);
}

static bool read_back(int stream, const char *program, struct buf *out, struct error *error)
{
    return (lseek(stream, 0, SEEK_SET) == 0 || error_system(error, EX_OSERR, "cannot seek")) &&
           file_read_fd(stream, program, LIMIT_PICTURE_OCTETS, out, error) == FILE_READ;
}

static bool run_with(const char *const *arguments, const char *const *environment,
                     const int streams[STREAMS], struct tool_result *result, struct error *error)
{
    const char *program = arguments[0];
    pid_t child = fork();
    if (child < 0)
        return error_system(error, EX_OSERR, "cannot start %s", program);
    if (child == 0) {
        start(arguments, environment, streams);
        _exit(NOT_STARTED);
    }
    while (waitpid(child, &result->status, 0) < 0)
        if (errno != EINTR)
            return error_system(error, EX_OSERR, "cannot wait for %s", program);
    return read_back(streams[STDOUT_FILENO], program, &result->out, error) &&
           read_back(streams[STDERR_FILENO], program, &result->complaints, error);
}

/* The child's three streams are files in memory, so neither side ever waits for the other. */
bool tool_run(const char *const *arguments, const char *const *environment, struct span in,
              struct tool_result *result, struct error *error)
{
    int streams[STREAMS], made = 0;
    *result = (struct tool_result){0};
    while (made < STREAMS && (streams[made] = memfd_create("tool", MFD_CLOEXEC)) >= 0)
        made++;
    bool ready = made == STREAMS && file_write_fd(streams[STDIN_FILENO], in) &&
                 lseek(streams[STDIN_FILENO], 0, SEEK_SET) == 0;
    bool done = ready ? run_with(arguments, environment, streams, result, error)
                      : error_system(error, EX_OSERR, "cannot hand the file to %s", arguments[0]);
    while (made)
        close(streams[--made]);
    return done;
}

bool tool_was_missing(const struct tool_result *result)
{
    return WIFEXITED(result->status) && WEXITSTATUS(result->status) == NOT_STARTED;
}

void tool_free(struct tool_result *result)
{
    buf_free(&result->out);
    buf_free(&result->complaints);
}

#include "identity/command.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 10 };

static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* Returns an error number.  In a process group of its own it could not read from a terminal. */
static int start(pid_t *shell, const char *command, int output, bool own_group)
{
    char name[] = "sh", option[] = "-c", *text = span_dup(span_of(command));
    char *arguments[] = {name, option, text, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, own_group ? POSIX_SPAWN_SETPGROUP : 0);
    int failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn(shell, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(text);
    return failure;
}

/* Takes what has been printed so far, and drops what is past limit.  False at the end of it. */
static bool drain(int input, size_t limit, struct secret *output)
{
    ssize_t got = secret_read(output, input, limit);
    if (output->len > limit)
        output->len = limit;
    return got != 0;
}

static bool await(pid_t shell, int input, int64_t deadline, size_t limit, struct secret *output,
                  struct error *error)
{
    struct pollfd readable = {.fd = input, .events = POLLIN};
    int status = 0;
    pid_t ended;
    while (!(ended = waitpid(shell, &status, WNOHANG))) {
        if (clock_ticks() >= deadline) {
            kill(-shell, SIGKILL);
            waitpid(shell, NULL, 0);
            return error_set(error, EX_TEMPFAIL, "it did not finish within the timeout");
        }
        if (poll(&readable, 1, POLL_MILLISECONDS) > 0 && !drain(input, limit, output))
            readable.fd = -1;
    }
    drain(input, limit, output);
    return (ended == shell && status == 0) || error_set(error, EX_CONFIG, "the command failed");
}

bool command_output(const char *command, int timeout, size_t limit, struct secret *output,
                    struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_system(error, EX_TEMPFAIL, "cannot run it");
    bool attended = has_terminal();
    int64_t deadline = attended || !timeout ? INT64_MAX : clock_ticks() + INT64_C(1000) * timeout;
    pid_t shell = 0;
    int failure = fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0
                      ? start(&shell, command, ends[1], !attended)
                      : errno;
    close(ends[1]);
    bool done = failure ? error_set(error, EX_TEMPFAIL, "cannot run it: %s", strerror(failure))
                        : await(shell, ends[0], deadline, limit, output, error);
    close(ends[0]);
    return done;
}

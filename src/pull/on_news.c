#include "pull/on_news.h"

#include "base/file.h"

#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns an error number.  The signals that we ignore are the command's own affair. */
static int start(pid_t *shell, const char *command, int input)
{
    char name[] = "sh", option[] = "-c", *text = span_dup(span_of(command));
    char *arguments[] = {name, option, text, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t ignored;
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn(shell, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(text);
    return failure;
}

static bool run_with_input(const char *command, int input, struct error *error)
{
    pid_t shell = 0;
    int status, failure = start(&shell, command, input);
    if (failure)
        return error_set(error, EX_OSERR, "cannot run on_news: %s", strerror(failure));
    if (waitpid(shell, &status, 0) != shell)
        return error_system(error, EX_OSERR, "cannot wait for on_news");
    if (WIFSIGNALED(status))
        return error_set(error, EX_CONFIG, "on_news was ended by signal %d", WTERMSIG(status));
    return !WEXITSTATUS(status) ||
           error_set(error, EX_CONFIG, "on_news exited with status %d", WEXITSTATUS(status));
}

/* A file and no pipe, so that the command need not read it. */
bool on_news_run(const char *command, struct span summary, struct error *error)
{
    int input = memfd_create("summary", MFD_CLOEXEC);
    bool done = input >= 0 && file_write_fd(input, summary) && lseek(input, 0, SEEK_SET) == 0
                    ? run_with_input(command, input, error)
                    : error_system(error, EX_OSERR, "cannot run on_news");
    if (input >= 0)
        close(input);
    return done;
}

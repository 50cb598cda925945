#include "ctl/editor.h"

#include "base/caller.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEMORY_FOLDER "/dev/shm"

static bool write_file(struct editor *editor, struct span text, struct error *error)
{
    char folder[] = MEMORY_FOLDER "/unseen-XXXXXX";
    if (!mkdtemp(folder))
        return error_system(error, EX_IOERR, "cannot make a folder in " MEMORY_FOLDER);
    editor->folder = span_dup(span_of(folder));
    editor->path = mem_printf("%s/draft.eml", folder);
    return file_create(editor->path, text, error);
}

bool editor_start(struct editor *editor, struct span text, bool is_private, struct error *error)
{
    struct statfs system;
    if (is_private && statfs(MEMORY_FOLDER, &system) != 0)
        return error_system(error, EX_IOERR, "cannot use " MEMORY_FOLDER);
    if (is_private && system.f_type != TMPFS_MAGIC)
        return error_set(error, EX_CONFIG,
                         "a private draft is edited only in memory, and " MEMORY_FOLDER
                         " is no tmpfs");
    bool before = caller_act(true);
    bool written = write_file(editor, text, error);
    caller_act(before);
    return written;
}

static const char *command(void)
{
    const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
    return visual && *visual ? visual : editor && *editor ? editor : "vi";
}

/* The setting is a shell command, as in "emacs -nw".  Returns a status of waitpid, or -1. */
static int run_shell(const char *path)
{
    enum { CANNOT_RUN = 127 };
    char *script = mem_printf("%s \"$1\"", command());
    /* The terminal's interrupt and quit keys are the editor's for now. */
    void (*on_interrupt)(int) = signal(SIGINT, SIG_IGN), (*on_quit)(int) = signal(SIGQUIT, SIG_IGN);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGQUIT, SIG_DFL);
        signal(SIGPIPE, SIG_DFL);
        if (caller_become())
            execl("/bin/sh", "sh", "-c", script, "sh", path, (char *)NULL);
        _exit(CANNOT_RUN);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    signal(SIGINT, on_interrupt);
    signal(SIGQUIT, on_quit);
    free(script);
    return status;
}

bool editor_run(const struct editor *editor, struct buf *text, struct error *error)
{
    int status = run_shell(editor->path);
    if (status < 0)
        return error_system(error, EX_OSERR, "cannot run the editor");
    buf_truncate(text, 0);
    bool before = caller_act(true);
    enum file_status read = file_read(editor->path, LIMIT_POST_OCTETS, text, error);
    caller_act(before);
    if (status)
        return error_set(error, EX_UNAVAILABLE, "the editor \"%s\" failed", command());
    /* What has been read of a file that is too large is enough to have it refused. */
    return read == FILE_READ || read == FILE_TOO_LARGE;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void editor_finish(struct editor *editor, bool keep)
{
    enum { OPEN_FOLDERS = 4 };
    bool before = caller_act(true);
    if (editor->folder && !keep)
        nftw(editor->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    caller_act(before);
    free(editor->folder);
    free(editor->path);
    *editor = (struct editor){0};
}

#include "ctl/ctl.h"

#include "base/caller.h"
#include "base/file.h"
#include "base/plural.h"
#include "ctl/check.h"
#include "outbox/restored.h"
#include "spool/copy.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy there would be copied in turn, without end. */
static bool check_outside(const char *state_dir, const char *folder, struct error *error)
{
    char *state = realpath(state_dir, NULL), *target = realpath(folder, NULL);
    struct span rest = span_of(target);
    bool inside = state && span_eat(&rest, state) && (!rest.len || span_starts(rest, "/"));
    free(state);
    free(target);
    return !inside || error_set(error, EX_DATAERR, "it lies in the state folder; name another");
}

static bool check_empty(const char *path, struct error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return error_set(error, errno == ENOTDIR ? EX_DATAERR : EX_IOERR, "%s", strerror(errno));
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(folder));) {
        struct span name = span_of(entry->d_name);
        empty = span_is(name, ".") || span_is(name, "..") || span_is(name, "lost+found");
    }
    closedir(folder);
    return empty || error_set(error, EX_DATAERR,
                              "it is not empty, and nothing is overwritten; name another");
}

/* A copy that fails is thrown away.  The original is then checked too, to say which is at fault. */
static bool check_copy(const struct invocation *run, const char *path, struct check_counts *counts,
                       struct error *error)
{
    if (check_state(path, NULL, counts, error))
        return true;
    copy_discard(path);
    struct error original;
    bool as_caller = caller_act(false);
    if (check_state(run->config.state_dir, &run->log, counts, &original))
        error_wrap(error, "the leaf is sound, but its copy failed the check");
    else
        *error = original;
    caller_act(as_caller);
    return false;
}

/* It may be a mount point, or all that this user can write to, so it is filled where it is. */
static bool fill_existing(const struct invocation *run, const char *path,
                          struct check_counts *counts, struct error *error)
{
    const char *state_dir = run->config.state_dir;
    return check_outside(state_dir, path, error) && check_empty(path, error) &&
           (chmod(path, 0700) == 0 || error_system(error, EX_IOERR, "cannot make it private")) &&
           copy_state(state_dir, path, restored_mark, error) &&
           check_copy(run, path, counts, error);
}

/* It gets its name only when it is whole. */
static bool make_new(const struct invocation *run, const char *path, struct check_counts *counts,
                     struct error *error)
{
    char *partial = mem_printf("%s.partial-%ld", path, (long)getpid());
    bool made = file_make_folder(partial, error) && fill_existing(run, partial, counts, error) &&
                file_rename(partial, path, error);
    if (!made)
        rmdir(partial);
    free(partial);
    return made;
}

/* Whether we may write there, or else in the nearest folder above that exists. */
static bool is_writable(const char *path)
{
    char *copy = mem_printf("%s", path), *place = copy;
    while (access(place, F_OK) != 0 && errno == ENOENT && strcmp(place, ".") != 0)
        place = dirname(place);
    bool writable = access(place, W_OK | X_OK) == 0;
    free(copy);
    return writable;
}

static bool back_up(struct invocation *run, struct error *error)
{
    char *path = run->args[0];
    for (size_t len = strlen(path); len > 1 && path[len - 1] == '/';)
        path[--len] = '\0';
    if (!*path)
        return error_set(error, EX_USAGE, "backup needs the name of a folder");
    struct check_counts counts = {0};
    /* Where it can, the copy stays the service's, so that it can be moved into place. */
    caller_act(!is_writable(path));
    struct stat status;
    if (!(lstat(path, &status) == 0 ? fill_existing : make_new)(run, path, &counts, error))
        return error_wrap(error, "cannot back up to %s", path);
    if (run->log.level >= LOG_LEVEL_NOTICE)
        printf("Copied %s, with %s, to %s\n", run->config.state_dir,
               plural(counts.articles, "article").text, path);
    return true;
}

const struct program ctl_backup = {
    CTL_PROGRAM,
    "backup",
    "DIR",
    "Copies the whole state, keys and drafts included, to a new or empty folder, and checks\n"
    "the copy. It is safe during a pull. The copy is a state folder: use it with -d, or move\n"
    "it into place.",
    .min_args = 1,
    .max_args = 1,
    .run = back_up};

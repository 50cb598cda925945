/* The work is done in a folder inside the spool's.  Its name says how far the work has come:
 *
 *     rebuilding   the new spool is being built, and may be thrown away
 *     rebuilt      it is whole; the old files are moving out
 *     incoming     they are out; the new ones are moving in
 *
 * The spool is marked dirty before the second, so the next program to open it does the rest. */
#include "spool/replacement.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#define REBUILDING "rebuilding"
#define REBUILT "rebuilt"
#define INCOMING "incoming"

/* Inside that folder.  The second is there only if the old files are to be kept. */
#define NEW "/spool"
#define OLD "/old"

enum { OPEN_FOLDERS = 4 };

/* Where it cannot be told, the step that follows reports why. */
static bool has(const struct folder *folder, const char *name)
{
    return faccessat(folder->fd, name, F_OK, AT_EACCESS) == 0 || errno != ENOENT;
}

static bool failed(const struct folder *folder, struct error *error)
{
    return error_system(error, EX_IOERR, "cannot replace the files of %s", folder->path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)place;
    return type == FTW_DP ? rmdir(path) : unlink(path);
}

static bool remove_tree(const struct folder *folder, const char *name)
{
    struct path path = path_make("%s/%s", folder->path, name);
    return !has(folder, name) ||
           nftw(path.text, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

static bool advance(const struct folder *folder, const char *from, const char *to,
                    struct error *error)
{
    struct path source = path_make("%s/%s", folder->path, from);
    struct path target = path_make("%s/%s", folder->path, to);
    return file_rename(source.text, target.text, error);
}

/* With a `to` of NULL, the files are removed. */
static bool move_database(const struct folder *folder, const char *from, const char *to,
                          struct error *error)
{
    struct dirent **names;
    struct path path = path_make("%s/%s", folder->path, from);
    int count = scandir(path.text, &names, NULL, NULL);
    bool moved = count >= 0 || errno == ENOENT || failed(folder, error);
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;
        struct path source = path_make("%s/%s", path.text, name);
        char *target = to ? mem_printf("%s/%s/%s", folder->path, to, name) : NULL;
        if (moved && folder_is_database(span_of(name)))
            moved = to ? file_rename(source.text, target, error) : file_remove(source.text, error);
        free(target);
        free(names[i]);
    }
    if (count >= 0)
        free(names);
    return moved;
}

char *replacement_start(struct folder *folder, struct error *error)
{
    char *path = mem_printf("%s/" REBUILDING, folder->path);
    if ((remove_tree(folder, REBUILDING) || failed(folder, error)) && file_make_folder(path, error))
        return path;
    free(path);
    return NULL;
}

void replacement_abandon(const struct folder *folder)
{
    remove_tree(folder, REBUILDING);
}

bool replacement_commit(struct folder *folder, bool keep_old, struct error *error)
{
    struct path old = path_make("%s/" REBUILDING OLD, folder->path);
    bool ready =
        !keep_old || (file_make_folder(old.text, error) && folder_write_format(old.text, error));
    return ready && folder_raise_format(folder, error) && folder_mark_dirty(folder, error) &&
           advance(folder, REBUILDING, REBUILT, error);
}

/* Gives the old files' folder the first free name that starts with stem.  NULL is failure. */
static char *set_aside_as(const struct folder *folder, const char *stem, struct error *error)
{
    struct path old = path_make("%s/" INCOMING OLD, folder->path);
    char *path = mem_printf("%s", stem);
    for (int number = 2; faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) == 0; number++) {
        free(path);
        path = mem_printf("%s.%d", stem, number);
    }
    bool moved = file_rename(old.text, path, error);
    if (moved)
        return path;
    free(path);
    return NULL;
}

/* Beside the spool; or inside it, if the spool has a file system of its own. */
static char *set_aside(const struct folder *folder, struct error *error)
{
    char *beside = mem_printf("%s.damaged", folder->path);
    struct path inside = path_make("%s/damaged", folder->path);
    char *path = set_aside_as(folder, beside, error);
    if (!path && errno == EXDEV)
        path = set_aside_as(folder, inside.text, error);
    free(beside);
    return path;
}

bool replacement_finish(struct folder *folder, char **kept, struct error *error)
{
    if (has(folder, REBUILT) &&
        !(move_database(folder, ".", has(folder, REBUILT OLD) ? REBUILT OLD : NULL, error) &&
          advance(folder, REBUILT, INCOMING, error)))
        return false;
    if (!has(folder, INCOMING))
        return true;
    if (!move_database(folder, INCOMING NEW, ".", error))
        return false;
    if (has(folder, INCOMING OLD) && !(*kept = set_aside(folder, error)))
        return false;
    return (remove_tree(folder, INCOMING) && fsync(folder->fd) == 0) || failed(folder, error);
}

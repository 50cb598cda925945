/* Files that survive a crash.  Failures have the status EX_IOERR and leave errno set. */
#ifndef UNSEEN_BASE_FILE_H
#define UNSEEN_BASE_FILE_H

#include "base/buf.h"
#include "base/error.h"

#include <limits.h>

/* A path that is too long is cut to a length that the system still refuses. */
struct path {
    char text[PATH_MAX + 1];
};

struct path path_make(const char *format, ...) PRINTF_LIKE(1);

enum file_status { FILE_READ, FILE_MISSING, FILE_TOO_LARGE, FILE_FAILED };

/* Adds a whole file of at most limit octets to out.  All but FILE_READ fill error. */
enum file_status file_read(const char *path, size_t limit, struct buf *out, struct error *error);

/* The same for an open descriptor; name is for messages. */
enum file_status file_read_fd(int fd, const char *name, size_t limit, struct buf *out,
                              struct error *error);

/* Writes all of contents, or returns false with errno set. */
bool file_write_fd(int fd, struct span contents);

/* Gives path these contents and mode 0600, durably.  After a failure or a crash it has either its
 * old contents or the new.  It goes by way of ".NAME.new" beside it, so writers of one path take
 * turns, and a crash leaves no more than that one file. */
bool file_replace(const char *path, struct span contents, struct error *error);

/* As file_replace, but fails with errno EEXIST if path is there already. */
bool file_create(const char *path, struct span contents, struct error *error);

/* Renames or removes durably.  Removing what is not there succeeds. */
bool file_rename(const char *from, const char *to, struct error *error);
bool file_remove(const char *path, struct error *error);

/* Makes a folder and any missing parents, durably and with mode 0700. */
bool file_make_folder(const char *path, struct error *error);

/* Syncs the folder that holds path. */
bool file_sync_parent(const char *path, struct error *error);

#endif

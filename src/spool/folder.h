/* The spool's folder apart from the database: its format, lock, dirty mark and reserve. */
#ifndef UNSEEN_SPOOL_FOLDER_H
#define UNSEEN_SPOOL_FOLDER_H

#include "base/lock.h"
#include "base/span.h"

#define FOLDER_DATABASE "news.db"
#define FOLDER_SPARE "spare.db"

/* What the file "format" says while spool/copy.c is at work. */
#define FOLDER_UNFINISHED_BACKUP "unfinished backup"

struct folder {
    char *path;
    int fd;
    int lock;
    unsigned format;
    bool format_is_damaged; /* that is why it could not be opened; the lock is held */
    bool released;          /* the reserve has been given up */
};

enum folder_status { FOLDER_OPEN, FOLDER_ABSENT, FOLDER_FAILED };

/* Locks the folder and checks its format.  An exclusive lock creates what is missing.  Call
 * folder_close whatever the result. */
enum folder_status folder_open(struct folder *folder, const char *state_dir, enum lock_mode mode,
                               struct error *error);
void folder_close(struct folder *folder);

/* The number in the file "format", without the lock.  0 if it cannot be told; opening says why. */
unsigned folder_peek_format(const char *state_dir);

/* Gives the file "format" this program's number.  Call it before writing, so that no older program
 * opens a spool that is upgraded even in part. */
MUST_CHECK bool folder_raise_format(struct folder *folder, struct error *error);

/* Writes that file into another spool's folder. */
MUST_CHECK bool folder_write_format(const char *path, struct error *error);

bool folder_has(const struct folder *folder, const char *name);

/* Whether a file of that name is one of Berkeley DB's. */
bool folder_is_database(struct span name);

/* Whether the last writer finished, so that the database can be read without its log. */
bool folder_is_clean(const struct folder *folder);

/* Berkeley DB syncs its files but not their names. */
MUST_CHECK bool folder_sync(const struct folder *folder, struct error *error);

bool folder_mark_dirty(struct folder *folder, struct error *error);
bool folder_mark_clean(struct folder *folder, struct error *error);

/* Recovery writes, so on a full disk it would fail and shut out readers too.  The reserve is a file
 * that holds the room for recovering a transaction of this many octets. */
bool folder_reserve(struct folder *folder, size_t octets, struct error *error);

uint64_t folder_free_octets(const struct folder *folder);
bool folder_is_cramped(const struct folder *folder);

/* How many octets a step of compaction may log for the list of free pages, beside the rows that it
 * moves. */
uint64_t folder_compaction_octets(const struct folder *folder);

/* If little room is left on the disk, gives up the reserve and returns true. */
bool folder_release_if_cramped(struct folder *folder);

/* Takes back a reserve that was given up, or as much of it as fits, before others take the room. */
void folder_reclaim(struct folder *folder);

#endif

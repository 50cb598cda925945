/* The blobs on disk, each under its ID and as nodes carry it, so private ones stay encrypted.  One
 * gets its name by a rename, so a crash leaves it whole or not there.  Failures are EX_IOERR. */
#ifndef UNSEEN_FILES_STORE_H
#define UNSEEN_FILES_STORE_H

#include "article/blob.h"
#include "base/error.h"
#include "base/file.h"

/* Each has a folder.  They are kept apart so that what the public pull asks for depends on the
 * first alone, and says nothing of what the user has sent or been sent. */
enum store_part {
    STORE_FETCHED, /* files/ */
    STORE_PRIVATE, /* files/private/: fetched for mail, or on request for a closed group */
    STORE_OWN,     /* files/own/: sent by the user, and outside the budget */
    STORE_PARTS
};

struct stored {
    struct blob blob;
    enum store_part part;
    int64_t written; /* nanoseconds since 1970 */
};

struct store_list {
    struct stored *items; /* oldest first */
    size_t count;
};

enum store_status { STORE_READ, STORE_MISSING, STORE_DAMAGED, STORE_FAILED };

struct path store_folder(const char *state_dir, enum store_part part);
struct path store_path(const char *state_dir, enum store_part part, const struct blob_id *id);

/* Stores octets whose ID the caller has checked. */
MUST_CHECK bool store_put(const char *state_dir, enum store_part part, const struct blob_id *id,
                          struct span octets, struct error *error);

/* Whether that part, or any, has a file of that name.  It is not read. */
bool store_has_in(const char *state_dir, enum store_part part, const struct blob_id *id);
bool store_has(const char *state_dir, const struct blob_id *id);

/* Replaces the contents of out with a blob, after checking its hash.  The first reads any path, the
 * second the first sound copy in the store.  All but STORE_READ fill error. */
MUST_CHECK enum store_status store_read_path(const char *path, const struct blob_id *id,
                                             struct buf *out, struct error *error);
MUST_CHECK enum store_status store_read(const char *state_dir, const struct blob_id *id,
                                        struct buf *out, struct error *error);

/* Lists all parts.  With tidy, it also removes what a killed writer left.  Free list->items. */
MUST_CHECK bool store_list(const char *state_dir, bool tidy, struct store_list *list,
                           struct error *error);

/* Removing what is not there succeeds. */
MUST_CHECK bool store_remove(const char *state_dir, const struct stored *item, struct error *error);

/* What a blob of this size counts against the budget: whole blocks of the disk. */
uint64_t store_cost(uint64_t size);

#endif

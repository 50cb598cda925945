/* Sends the same files in one more private message.  They are encrypted anew for each, since a blob
 * that two messages share would tell every node that they have one sender. */
#ifndef UNSEEN_FILES_ENCLOSE_H
#define UNSEEN_FILES_ENCLOSE_H

#include "files/own.h"
#include "identity/reading_key.h"

/* Gives text, an unsigned article, the files that original names, in place of any that it had, and
 * stores their blobs.  secret is as in struct new_file.  EX_DATAERR if one is not held. */
MUST_CHECK bool enclose_files(struct buf *text, struct span original,
                              const struct reading_key *secret, struct own_hold *hold,
                              const char *state_dir, struct error *error);

/* The same, with no file padded past limit. */
MUST_CHECK bool enclose_files_within(struct buf *text, struct span original,
                                     const struct reading_key *secret, uint64_t limit,
                                     struct own_hold *hold, const char *state_dir,
                                     struct error *error);

#endif

/* Which of the files of the user's letters a pull fetches.  Nodes keep them no longer than the
 * letters, so by default it is all.  But anybody can write to an inbox: an ignored key's files are
 * left, and strangers' files together get no more than the setting stranger_file_budget. */
#ifndef UNSEEN_PULL_LETTER_FILES_H
#define UNSEEN_PULL_LETTER_FILES_H

#include "pull/pull.h"

struct letter_files {
    struct file_use *due; /* free it */
    size_t count;
};

/* Lists the uses that are to be fetched now, and records for "status" how many wait at the
 * strangers' limit.  It unlocks the reading key if it needs that and can do so without asking. */
MUST_CHECK bool letter_files_choose(const struct pull *pull, const struct key *user,
                                    struct letter_files *chosen, struct error *error);

#endif

/* Message-IDs that wait to be looked at, first in and first out.  All are added before any is
 * taken.  Many go to a nameless file, so that the longest listings of many peers fit in memory. */
#ifndef UNSEEN_PULL_BACKLOG_H
#define UNSEEN_PULL_BACKLOG_H

#include "article/msgid.h"
#include "base/error.h"

#include <stdio.h>

/* Set folder and zero the rest. */
struct backlog {
    const char *folder; /* for the file; NULL for the system's temporary one */
    uint64_t count;     /* not yet taken */
    uint64_t repeats;   /* left out; those that lie very far apart are not noticed */

    struct msgid_list block;
    size_t next; /* in the block */
    FILE *file;
};

/* These three fail with EX_IOERR. */
MUST_CHECK bool backlog_add(struct backlog *backlog, struct msgid id, struct error *error);

/* Call it after the last is added. */
MUST_CHECK bool backlog_close(struct backlog *backlog, struct error *error);

/* count must be at most backlog->count. */
MUST_CHECK bool backlog_take(struct backlog *backlog, struct msgid *ids, size_t count,
                             struct error *error);

/* Leaves it empty, and ready for more. */
void backlog_free(struct backlog *backlog);

#endif

/* The drafts that waited when a backup was made.  The leaf may have sent them since, so a leaf that
 * is restored from the backup must not simply send them again.  The file outbox/restored of the
 * copy lists them until push/resending.h has decided on each. */
#ifndef UNSEEN_OUTBOX_RESTORED_H
#define UNSEEN_OUTBOX_RESTORED_H

#include "base/error.h"

#include <stdint.h>

/* Zeroed, it lists none. */
struct restored {
    uint32_t *drafts; /* their numbers; free it */
    size_t count;
    int64_t time;      /* of the backup */
    uint64_t sequence; /* of the last article that the backup held */
    bool pulled;       /* a pull has been completed since it was restored */
};

/* For a backup: lists the drafts that wait in that copy, and raises its number floor. */
MUST_CHECK bool restored_mark(const char *copy, uint64_t sequence, struct error *error);

/* Drafts, notices and answers to commands are numbered outside the spool, and newsreaders are shown
 * those numbers.  A restored leaf gives them from above this floor, so that none is given twice.
 * It is 0 in any other leaf. */
MUST_CHECK bool restored_number_floor(const char *state_dir, uint32_t *floor, struct error *error);

/* For the pull.  It writes only if drafts are listed. */
MUST_CHECK bool restored_note_pull(const char *state_dir, struct error *error);

MUST_CHECK bool restored_load(const char *state_dir, struct restored *restored,
                              struct error *error);

/* With no drafts, it removes the file. */
MUST_CHECK bool restored_save(const char *state_dir, const struct restored *restored,
                              struct error *error);

#endif

/* The files of a post, on their way into its draft.  There are three steps.  The first and the last
 * are slow, so only attach_describe runs in a spool session.  Refusals are EX_DATAERR. */
#ifndef UNSEEN_DRAFT_ATTACH_H
#define UNSEEN_DRAFT_ATTACH_H

#include "draft/compose.h"
#include "files/own.h"

/* Zero it, and call attach_free once the draft is stored or given up. */
struct attaching {
    struct buf cleaned[ATTACHMENT_MAX];  /* of each file that is a picture */
    struct buf blobs[ATTACHMENT_MAX];    /* of each that the draft names anew */
    bool goes_unchanged[ATTACHMENT_MAX]; /* for each of those, whether it is no picture */
    bool any_cleaned;
    struct own_hold hold;
};

/* Adds files on disk to the post's.  paths ends with NULL, or is NULL. */
MUST_CHECK bool attach_read(struct decoded *post, const char *const *paths, struct error *error);

/* First: re-encodes the pictures. */
MUST_CHECK bool attach_clean(struct attaching *attaching, const struct config *config,
                             const struct decoded *post, struct error *error);

/* Then: names the files in a composed draft, encrypted if its kind seals it. */
MUST_CHECK bool attach_describe(struct attaching *attaching, struct composition *c,
                                struct error *error);

/* Last: stores the blobs. */
MUST_CHECK bool attach_store(struct attaching *attaching, const char *state_dir,
                             struct error *error);

void attach_free(struct attaching *attaching);

#endif

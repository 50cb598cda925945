/* An article's files, for whoever reads it.  They are listed within a spool session, which costs no
 * reading, and loaded after it has closed, so that a large file keeps nobody waiting. */
#ifndef UNSEEN_FILES_ATTACHED_H
#define UNSEEN_FILES_ATTACHED_H

#include "article/attachment.h"
#include "base/error.h"
#include "files/type.h"

enum { ATTACHED_TYPE_OCTETS = 128 };

/* One file, as its article describes it.  It points into nothing. */
struct attached {
    struct blob blob;
    uint64_t size;
    size_t number; /* from 1 */
    bool encrypted;
    uint8_t key[BLOB_KEY_SIZE];
    char stated_type[ATTACHED_TYPE_OCTETS + 1],
        stated_name[ATTACHMENT_NAME_OCTETS + 1]; /* unclean */
};

/* Reads the headers of a plain article, or of a private one that has been opened.  rule is the
 * group's field "attachments", or NULL if that is not known.  Nodes cannot check a private
 * article's headers, so if those are not in order it has no files, and the result is false. */
MUST_CHECK bool attached_parse(const struct article *article, const json_t *rule,
                               struct attachments *found);

struct attached attached_of(const struct attachments *found, size_t index);

/* Replaces the contents of octets by the file, after checking the blob's hash and length and
 * decrypting it.  It fails as attached_load does. */
MUST_CHECK bool attached_read(const char *state_dir, const struct attached *file,
                              struct buf *octets, struct error *error);

/* A file that has passed every check. */
struct loaded {
    struct buf octets;
    struct file_type type; /* by content */
    struct buf name;       /* safe: see files/name.h */
};

/* Reads it, and judges its content.  Fails with EX_DATAERR if
 * it is not held or is unfit to hand over, and with EX_IOERR if our copy is at fault.
 * Call attached_release either way. */
MUST_CHECK bool attached_load(const char *state_dir, const struct attached *file,
                              struct loaded *loaded, struct error *error);
void attached_release(struct loaded *loaded);

/* Adds "12 kB" or the like. */
void attached_add_size(struct buf *out, uint64_t octets);

#endif

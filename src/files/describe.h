/* Writes the headers of the files that an article of ours is to carry. */
#ifndef UNSEEN_FILES_DESCRIBE_H
#define UNSEEN_FILES_DESCRIBE_H

#include "article/attachment.h"
#include "base/error.h"
#include "files/type.h"
#include "identity/reading_key.h"

struct new_file {
    struct span octets, alt; /* alt may be empty */
    bool encrypt;
    /* With this, the same file in the same text is encrypted alike all day, so that a post that a
     * reader sends twice is still known as one.  With NULL its key is random. */
    const struct reading_key *secret;
    uint64_t padding_limit; /* if it is encrypted: see blob_padded_size */
};

/* Names a file in the Blobs and the next Attachment-n of text, an unsigned article, and adds to the
 * empty buf blob what is to be stored.  The name that is sent says only its number and type.  Fails
 * with EX_DATAERR past the protocol's limits. */
MUST_CHECK bool describe_add_file(struct buf *text, struct buf *blob, const struct new_file *file,
                                  struct error *error);

/* Takes all those headers out of text. */
void describe_remove_files(struct buf *text);

/* Refuses with EX_DATAERR, and in words for its writer, the files of text if its group does not
 * take them.  rule is the manifest's field "attachments", or NULL. */
MUST_CHECK bool describe_check(struct span text, const json_t *rule, struct error *error);

/* The same for one file that is still to be added. */
MUST_CHECK bool describe_check_file(struct span type, uint64_t size, bool encrypted,
                                    const json_t *rule, struct error *error);

#endif

/* Writes the headers of the files that an article of ours is to carry. */
#ifndef UNSEEN_FILES_DESCRIBE_H
#define UNSEEN_FILES_DESCRIBE_H

#include "article/attachment.h"
#include "base/error.h"
#include "files/type.h"

/* Names a file in the Blobs and the next Attachment-n of text, an unsigned article, and adds to the
 * empty buf blob what is to be stored: the file, as it is or encrypted.  The name that is sent says
 * only its number and type.  alt may be empty.  Fails with EX_DATAERR past the protocol's limits.
 */
MUST_CHECK bool describe_add_file(struct buf *text, struct buf *blob, struct span file,
                                  struct span alt, bool encrypt, struct error *error);

/* Refuses with EX_DATAERR, and in words for its writer, the files of text if its group does not
 * take them.  rule is the manifest's field "attachments", or NULL. */
MUST_CHECK bool describe_check(struct span text, const json_t *rule, struct error *error);

/* The same for one file that is still to be added. */
MUST_CHECK bool describe_check_file(struct span type, uint64_t size, bool encrypted,
                                    const json_t *rule, struct error *error);

#endif

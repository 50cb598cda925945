/* Writes the headers of the files that an article of ours is to carry, and stores their blobs. */
#ifndef UNSEEN_FILES_DESCRIBE_H
#define UNSEEN_FILES_DESCRIBE_H

#include "article/attachment.h"
#include "files/own.h"
#include "files/type.h"

/* Stores a file as it is or encrypted, and names it in the Blobs and the next Attachment-n of text,
 * an unsigned article.  The name that is sent says only its number and type. */
MUST_CHECK bool describe_add_file(struct buf *text, struct span octets, bool encrypt,
                                  struct own_hold *hold, const char *state_dir,
                                  struct error *error);

/* Refuses with EX_DATAERR, and in words for its writer, the files of text if its group does not
 * take them.  rule is the manifest's field "attachments", or NULL. */
MUST_CHECK bool describe_check(struct span text, const json_t *rule, struct error *error);

/* The same for one file that is still to be added. */
MUST_CHECK bool describe_check_file(struct span type, uint64_t size, bool encrypted,
                                    const json_t *rule, struct error *error);

#endif

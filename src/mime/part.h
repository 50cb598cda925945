/* For this folder only: one part of a post.  What can fail does so with EX_DATAERR. */
#ifndef UNSEEN_MIME_PART_H
#define UNSEEN_MIME_PART_H

#include "mime/decode.h"

#include <gmime/gmime.h>

/* Whether it has this media type.  subtype may be "*". */
bool part_is(GMimeObject *part, const char *type, const char *subtype);

/* A parameter of its Content-Type; absent if there is none. */
struct span part_parameter(GMimeObject *part, const char *name);

/* Adds its body without the transfer encoding.  newline is as for encoded_add_body. */
MUST_CHECK bool part_add_octets(struct buf *out, GMimeObject *part, struct span body,
                                const char *newline, struct error *error);

/* Reads it as an attached file.  The octets are those that the user attached, except that text in
 * an old charset becomes UTF-8.  has_crlf tells whether the post's own lines end in CRLF. */
MUST_CHECK bool part_read_file(struct decoded_file *file, GMimeObject *part, struct span body,
                               bool has_crlf, struct error *error);

#endif

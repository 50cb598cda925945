/* For this folder only: GMime's decoders, called so that nothing is dropped or replaced.  What
 * cannot be decoded fails with EX_DATAERR.  what begins the message: "it", or "its Subject". */
#ifndef UNSEEN_MIME_ENCODED_H
#define UNSEEN_MIME_ENCODED_H

#include "base/buf.h"
#include "base/error.h"

#include <gmime/gmime.h>

/* Adds the octets of a body.  newline is what a line break stands for in an encoding that has
 * lines of text; with NULL each stays as it is. */
MUST_CHECK bool encoded_add_body(struct buf *out, struct span body, GMimeContentEncoding encoding,
                                 const char *newline, struct error *error);

/* At least how many octets a body stands for, found without decoding it. */
size_t encoded_least_octets(struct span body, GMimeContentEncoding encoding);

/* Whether text with this label is read as UTF-8. */
bool encoded_is_utf8(struct span label);

/* Adds octets in the charset that label names, or in UTF-8 if it is empty, as UTF-8 without NUL. */
MUST_CHECK bool encoded_add_text(struct buf *out, struct span octets, struct span label,
                                 const char *what, struct error *error);

/* Adds an unfolded UTF-8 value with its encoded words (RFC 2047) decoded. */
MUST_CHECK bool encoded_add_header(struct buf *out, const char *value, const char *what,
                                   struct error *error);

#endif

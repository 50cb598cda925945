/* The encodings that carry octets through a newsreader: those of a body (RFC 2045), and encoded
 * words (RFC 2047).  They are ours because GMime's lose text in silence: 3.2.13 stops at the first
 * "=" of base64, and every version replaces what it cannot decode.  These refuse instead. */
#ifndef UNSEEN_MIME_TRANSFER_H
#define UNSEEN_MIME_TRANSFER_H

#include "base/buf.h"
#include "base/error.h"

/* Both fail with EX_DATAERR. */

/* Adds the octets of a body.  encoding is its Content-Transfer-Encoding, which may be absent. */
MUST_CHECK bool transfer_add_body(struct buf *out, struct span body, struct span encoding,
                                  struct error *error);

/* Adds an unfolded UTF-8 value with its encoded words decoded.  what names it: "its Subject". */
MUST_CHECK bool transfer_add_header(struct buf *out, struct span value, const char *what,
                                    struct error *error);

#endif

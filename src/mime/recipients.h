/* The people that To, X-To, Cc and Bcc name.  For decode.c, with which it shares GMime. */
#ifndef UNSEEN_MIME_RECIPIENTS_H
#define UNSEEN_MIME_RECIPIENTS_H

#include "base/buf.h"
#include "base/error.h"

/* Adds a line for each entry of a header's value: its address, or the name that stands for one.
 * raw is the value as it came, and decoded the same as text.  Fails with EX_DATAERR. */
MUST_CHECK bool recipients_add(struct buf *lines, const char *raw, struct span decoded,
                               struct error *error);

#endif

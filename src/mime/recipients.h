/* The people that To, X-To, Cc and Bcc name.  For this folder only. */
#ifndef UNSEEN_MIME_RECIPIENTS_H
#define UNSEEN_MIME_RECIPIENTS_H

#include "base/buf.h"
#include "base/error.h"

/* Adds a line for each entry of an unfolded header: its address, or the name that stands for one.
 * A group, as in "Friends: Ada, Bo;", gives its members.  Fails with EX_DATAERR. */
MUST_CHECK bool recipients_add(struct buf *lines, const char *value, struct error *error);

#endif

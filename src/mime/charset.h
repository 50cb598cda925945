/* Charsets by their labels, as the WHATWG Encoding Standard reads them.  Programs write the name of
 * a charset for its superset, so that "ISO-8859-1" may hold the quotation marks of windows-1252. */
#ifndef UNSEEN_MIME_CHARSET_H
#define UNSEEN_MIME_CHARSET_H

#include "base/buf.h"
#include "base/error.h"

/* Adds octets as UTF-8 without NUL.  An empty label means UTF-8, and one that the standard lacks is
 * left to iconv.  Nothing is ever replaced: what is not text in that charset fails with EX_DATAERR
 * and "... is not text in LABEL", where what gives the first words. */
MUST_CHECK bool charset_add_utf8(struct buf *out, struct span octets, struct span label,
                                 const char *what, struct error *error);

#endif

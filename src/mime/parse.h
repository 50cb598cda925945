/* For this folder only: a post as GMime's tree of parts. */
#ifndef UNSEEN_MIME_PARSE_H
#define UNSEEN_MIME_PARSE_H

#include "base/buf.h"
#include "base/error.h"

#include <gmime/gmime.h>

struct parsed {
    GMimeObject *top; /* has all the post's headers */

    /* The rest is private. */
    struct span raw;
    struct buf copy;          /* holds raw, if that had to be changed */
    GByteArray *borrowed;     /* raw as GMime takes it, which saves a copy of up to 48 MiB */
    struct span before_fault; /* raw up to the first line that should be a header and is none */
    bool is_cut_off;
};

/* Fails with EX_DATAERR wherever GMime would skip text.  Call parse_free either way, and keep raw
 * until then. */
MUST_CHECK bool parse_post(struct span raw, struct parsed *parsed, struct error *error);

/* The body of one of its parts, still in the transfer encoding. */
struct span parse_body(const struct parsed *parsed, GMimePart *part);

/* Whether its own lines end in CRLF, as a newsreader's do, and not in LF. */
bool parse_has_crlf(const struct parsed *parsed);

void parse_free(struct parsed *parsed);

#endif

/* Batches of articles, each after a line "#! rnews SIZE" (RFC 1036, section 4.3). */
#ifndef UNSEEN_NNTP_RNEWS_H
#define UNSEEN_NNTP_RNEWS_H

#include "base/buf.h"

enum rnews_status {
    RNEWS_ARTICLE,
    RNEWS_MORE, /* add input and call again */
    RNEWS_END,

    /* Faults.  The next call goes on at the next size line. */
    RNEWS_NO_SIZE,
    RNEWS_WRONG_SIZE,
    RNEWS_TOO_LARGE,
};

/* A zeroed reader is at the start of a batch. */
struct rnews_reader {
    struct buf input;
    size_t start;    /* of what has not been taken */
    uint64_t offset; /* of the same in the whole batch */
    uint64_t found;  /* where the last article or fault began */
    bool ended, skipping;
};

/* Adds the article's octets unchanged. */
void rnews_add(struct buf *out, struct span article);

/* Input may be cut anywhere.  No octets at all mark its end. */
void rnews_reader_add(struct rnews_reader *reader, struct span octets);
void rnews_reader_free(struct rnews_reader *reader);

/* Adds the next article to out, with CRLF after each line.  In the batch, lines may end in LF or
 * CRLF, and a size may count either, as it does once a file's line endings have been converted. */
MUST_CHECK enum rnews_status rnews_read(struct rnews_reader *reader, struct buf *out);

#endif

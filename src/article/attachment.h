/* The headers that describe attached files (UN-RFC 0027 section 4). */
#ifndef UNSEEN_ARTICLE_ATTACHMENT_H
#define UNSEEN_ARTICLE_ATTACHMENT_H

#include "article/article.h"

enum { ATTACHMENT_MAX = 4, ATTACHMENT_MAX_OCTETS = 4 << 20, ATTACHMENT_MAX_TOTAL = 8 << 20 };

struct blob {
    struct span id;
    uint64_t size;
};

struct attachment {
    struct blob blob;
    struct span type;
    struct span name; /* in base64; absent if not given */
    bool has_key;
};

struct attachments {
    size_t blob_count, file_count;
    struct blob blobs[ATTACHMENT_MAX];       /* from Blobs */
    struct attachment files[ATTACHMENT_MAX]; /* from Attachment-1 and on */
    uint64_t total;                          /* of the blobs */
};

/* Checks the form of each header, not whether they agree. */
MUST_CHECK struct verdict attachment_parse(const struct article *article,
                                           struct attachments *found);

/* Adds the file's name, decoded but not cleaned. */
void attachment_add_name(struct buf *out, const struct attachment *file);

#endif

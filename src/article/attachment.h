/* The headers that describe attached files (UN-RFC 0027 section 4), and what a group's manifest
 * says of them (section 5). */
#ifndef UNSEEN_ARTICLE_ATTACHMENT_H
#define UNSEEN_ARTICLE_ATTACHMENT_H

#include "article/article.h"
#include "article/blob.h"

#include <jansson.h>

enum {
    ATTACHMENT_MAX = 4,
    ATTACHMENT_MAX_TOTAL = 8 << 20,
    ATTACHMENT_NAME_OCTETS = 128,
    ATTACHMENT_ALT_OCTETS = 512,
};

/* The spans point into the header. */
struct attachment {
    struct blob blob;           /* with the size that Blobs gives it; 0 if Blobs lacks it */
    uint64_t size;              /* of the file, before any encryption */
    struct span type;           /* as its author states it */
    struct span name, alt, key; /* in base64; absent if not given */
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

/* The same for a value of Blobs alone.  An absent one lists none. */
MUST_CHECK bool attachment_parse_blobs(struct span value, struct attachments *found);

/* Whether the files are exactly the blobs, each with a fitting size and, if encrypted, a key. */
bool attachment_headers_agree(const struct attachments *found, bool encrypted);

/* Whether name is that of an Attachment-n header. */
bool attachment_is_header(struct span name);

/* The postage that blobs of this many octets add. */
int attachment_extra_bits(uint64_t total);

/* Whether a manifest's field "attachments", which may be NULL, allows this type. */
bool attachment_type_allowed(const json_t *rule, struct span type);

/* The largest file that the field allows; 0 for NULL. */
uint64_t attachment_max_size(const json_t *rule, bool encrypted);

/* Adds a file's name or alt, decoded but not cleaned. */
void attachment_add_text(struct buf *out, struct span base64);

MUST_CHECK bool attachment_key(const struct attachment *file, uint8_t key[BLOB_KEY_SIZE]);

#endif

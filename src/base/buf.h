/* Octets that grow.  A zeroed buf is empty.  Once anything has been added, a NUL follows the
 * contents.  Adding may move them, so never add a buf to itself. */
#ifndef UNSEEN_BASE_BUF_H
#define UNSEEN_BASE_BUF_H

#include "base/mem.h"
#include "base/span.h"

struct buf {
    char *data;
    size_t len;
    size_t room;
};

/* Releases the memory and leaves the buf empty. */
void buf_free(struct buf *buf);

/* Keeps the first len octets, and the memory. */
void buf_truncate(struct buf *buf, size_t len);

/* Removes the first len octets. */
void buf_consume(struct buf *buf, size_t len);

/* Adds len octets for the caller to fill, and returns where they start. */
char *buf_extend(struct buf *buf, size_t len);

void buf_add(struct buf *buf, struct span span);
void buf_add_text(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char octet);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);

/* The contents, never absent, valid until the buf changes. */
struct span buf_span(const struct buf *buf);
const char *buf_text(const struct buf *buf);

#endif

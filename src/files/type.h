/* What a file is, by its content.  No type here makes a reader run code or fetch anything, so HTML
 * and SVG count as plain text. */
#ifndef UNSEEN_FILES_TYPE_H
#define UNSEEN_FILES_TYPE_H

#include "base/buf.h"

enum type_family {
    TYPE_JPEG,
    TYPE_PNG,
    TYPE_GIF,
    TYPE_WEBP,
    TYPE_HEIF,          /* or AVIF: a phone's picture, which we send as a JPEG */
    TYPE_OTHER_PICTURE, /* one that may hold a position, and that we cannot re-encode whole */
    TYPE_TEXT,
    TYPE_OTHER,
};

struct file_type {
    enum type_family family;
    const char *media;     /* "image/png" */
    const char *extension; /* "png" */
};

struct file_type type_of(struct span octets);

/* Whether the file is text in any charset.  If so, adds it in a form that is good enough to search:
 * what is neither UTF-8 nor UTF-16 is read as ISO-8859-1. */
bool type_add_text(struct buf *out, struct span octets);

/* What type_of would return if the stated media type is true. */
struct file_type type_as_stated(struct span stated);

/* Whether it is one of the four that the network uses for pictures. */
bool type_is_picture(struct file_type type);

/* Whether the file is stated to be a picture, but is not one. */
bool type_belies(struct file_type type, struct span stated);

#endif

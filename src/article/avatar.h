/* The picture in an avatar@ manifest (UN-RFC 0022 section 8).  No pixel is decoded. */
#ifndef UNSEEN_ARTICLE_AVATAR_H
#define UNSEEN_ARTICLE_AVATAR_H

#include "article/manifest.h"
#include "base/buf.h"

enum { AVATAR_OCTETS = 8192, AVATAR_PIXELS = 128, AVATAR_ALT_CHARACTERS = 128 };

/* Adds the octets of the manifest's picture.  False if it has none, or a malformed one.  Whether
 * they are of the stated type is for the caller to check. */
MUST_CHECK bool avatar_add_picture(struct buf *out, const struct manifest *manifest);

/* A new object for the manifest's field "avatar".  The picture is AVATAR_PIXELS square. */
json_t *avatar_to_json(struct span picture, const char *type, struct span alt);

#endif

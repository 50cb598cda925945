/* Makes one of the user's own pictures anew from its pixels: upright, in sRGB and without metadata
 * (UN-RFC 0027 section 9.1).  The work is done by vips(1), as files/tool.h runs it. */
#ifndef UNSEEN_FILES_REENCODE_H
#define UNSEEN_FILES_REENCODE_H

#include "files/picture.h"

/* Puts the result in out, which is empty: in the same format, but for HEIF a JPEG on white.  If the
 * original was within limit octets and the result is not, lower qualities are tried.  Fails with
 * EX_DATAERR for a bad picture, and with EX_UNAVAILABLE without vips. */
MUST_CHECK bool reencode_picture(struct buf *out, struct span original, uint64_t limit,
                                 struct picture *picture, struct error *error);

/* The same for a still, square WebP that is `pixels` wide and has at most limit octets, cut from
 * the middle. */
MUST_CHECK bool reencode_square(struct buf *out, struct span original, unsigned pixels,
                                size_t limit, struct error *error);

#endif

/* The outline of a JPEG, PNG, GIF or WebP: its segments and chunks.  No pixel is decoded here, so a
 * stranger's file costs no more than one pass over it. */
#ifndef UNSEEN_FILES_PICTURE_H
#define UNSEEN_FILES_PICTURE_H

#include "base/buf.h"
#include "base/error.h"

struct picture {
    uint32_t width, height; /* of the canvas, or of a frame that claims more */
    uint32_t frames;
    bool has_profile; /* of colours, and not one that is seen to be for another kind of picture */
    bool is_grey;
    bool has_palette; /* a PNG */
    bool lossless;    /* a WebP */
};

/* Fails with EX_DATAERR if the outline is broken, or if decoding would pass our limits.  The
 * error is to follow the file's name and a colon. */
MUST_CHECK bool picture_inspect(struct span octets, struct picture *picture, struct error *error);

/* Sets only has_profile and is_grey, of a HEIF or AVIF. */
void picture_inspect_heif(struct span octets, struct picture *picture);

/* As picture_inspect, and adds to out a copy with only the parts that hold pixels and timing. */
MUST_CHECK bool picture_add_bare(struct buf *out, struct span octets, struct picture *picture,
                                 struct error *error);

#endif

/* For this folder only: the MIME structure of a post.  GMime is shown one head at a time and never
 * a body, since it recurses on nested address groups and takes quadratic time over unfinished
 * encoded words, and only a head's size can be bounded beforehand. */
#ifndef UNSEEN_MIME_PARTS_H
#define UNSEEN_MIME_PARTS_H

#include "mime/decode.h"

#include <gmime/gmime.h>

/* Both fail with EX_DATAERR. */

/* Takes the head of a post from *raw, which leaves the body.  NULL after a failure; else release it
 * with g_object_unref. */
MUST_CHECK GMimeObject *parts_take_head(struct span *raw, struct error *error);

/* Reads the body that has this head into the post's text, markdown and charset. */
MUST_CHECK bool parts_read(GMimeObject *head, struct span body, struct decoded *post,
                           struct error *error);

#endif

/* For this folder only: which parts of a post are its text, and which are files. */
#ifndef UNSEEN_MIME_CONTENT_H
#define UNSEEN_MIME_CONTENT_H

#include "mime/decode.h"
#include "mime/parse.h"

/* Fills the post's text, charset, files, markdown and was_signed.  Fails with EX_DATAERR. */
MUST_CHECK bool content_read(const struct parsed *parsed, struct decoded *post,
                             struct error *error);

#endif

/* A reader's Keywords and Content-Language in the network's form (UN-RFC 0052).  What cannot be put
 * in that form is dropped, as are repeats and what is past the most that an article may have. */
#ifndef UNSEEN_DRAFT_KEYWORDS_H
#define UNSEEN_DRAFT_KEYWORDS_H

#include "base/buf.h"

/* Each fills an empty buf from UTF-8: "Linux, C++, #Økonomi" gives "linux, økonomi", and "en-US"
 * gives "en". */
void keywords_to_tags(struct buf *tags, struct span keywords);
void keywords_to_languages(struct buf *languages, struct span header);

#endif

/* The form of tags and languages (UN-RFC 0052), as lists with commas between.  An empty list is
 * valid, as it is to nodes. */
#ifndef UNSEEN_ARTICLE_TAGS_H
#define UNSEEN_ARTICLE_TAGS_H

#include "base/buf.h"

enum { TAGS_MAX = 8, TAGS_MAX_CHARACTERS = 32, TAGS_MAX_LANGUAGES = 4 };

/* Adds text in lower case and NFC, as a tag must be.  What is not UTF-8 is left out. */
void tags_add_normal(struct buf *out, struct span text);

bool tags_is_tag(struct span word);
bool tags_is_language(struct span word);

bool tags_valid(struct span list);
bool tags_valid_languages(struct span list);

#endif

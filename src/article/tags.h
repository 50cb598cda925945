/* The form of tags and languages (UN-RFC 0052), as lists with commas between.  An empty list is
 * valid, as it is to nodes. */
#ifndef UNSEEN_ARTICLE_TAGS_H
#define UNSEEN_ARTICLE_TAGS_H

#include "base/span.h"

enum { TAGS_MAX = 8, TAGS_MAX_CHARACTERS = 32, TAGS_MAX_LANGUAGES = 4 };

bool tags_is_tag(struct span word);
bool tags_is_language(struct span word);

bool tags_valid(struct span list);
bool tags_valid_languages(struct span list);

#endif

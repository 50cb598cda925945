/* The profile in a profile@ manifest (UN-RFC 0022 section 4). */
#ifndef UNSEEN_ARTICLE_PROFILE_H
#define UNSEEN_ARTICLE_PROFILE_H

#include <jansson.h>
#include <stdbool.h>

bool profile_valid(const json_t *profile);

#endif

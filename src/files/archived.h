/* What the command "archive" keeps past expiry, with its files. */
#ifndef UNSEEN_FILES_ARCHIVED_H
#define UNSEEN_FILES_ARCHIVED_H

#include "choices/choices.h"
#include "spool/articles.h"

bool archived_any(const struct choices *choices);

/* Whether the user has archived the article, in any version, or its thread. */
bool archived_has(const struct choices *choices, struct spool *spool,
                  const struct article *article);

#endif

/* unseen-pull --article: one article and its files.  Nothing is listed, and no cursor moves. */
#ifndef UNSEEN_PULL_ARTICLE_H
#define UNSEEN_PULL_ARTICLE_H

#include "pull/pull.h"

/* Asks the peers in turn for what is not held: the article, the post that it shares, and the files
 * of both.  It fails unless all are then held. */
MUST_CHECK bool article_pull(struct pull *pull, const struct msgid *id, struct error *error);

#endif

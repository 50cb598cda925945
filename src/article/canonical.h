/* The form of an article that is signed, stamped and named (UN-RFC 0002 sections 3 and 4). */
#ifndef UNSEEN_ARTICLE_CANONICAL_H
#define UNSEEN_ARTICLE_CANONICAL_H

#include "article/article.h"

#define CANONICAL_PURPOSE "UNSEENET-ARTICLE-1"

void canonical_add(struct buf *out, const struct article *article);

struct msgid canonical_id(struct span canonical, const struct signature *signature);

/* Checks the author's signature, and that the Message-ID follows from it. */
MUST_CHECK struct verdict canonical_verify(const struct article *article, struct span canonical);

#endif

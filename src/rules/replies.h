/* Whom an article answers. */
#ifndef UNSEEN_RULES_REPLIES_H
#define UNSEEN_RULES_REPLIES_H

#include "spool/articles.h"

/* Whether its References name a post by that key, held or remembered. */
bool replies_answers(struct spool *spool, const struct article *article, const struct key *author);

/* The same for its Share-Of. */
bool replies_shares(struct spool *spool, const struct article *article, const struct key *author);

#endif

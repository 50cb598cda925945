/* The Date header.  Nodes take every form that mail has ever used, so we do. */
#ifndef UNSEEN_ARTICLE_DATE_H
#define UNSEEN_ARTICLE_DATE_H

#include "base/span.h"

/* A missing or unknown zone counts as UTC. */
bool date_parse(struct span text, int64_t *time);

#endif

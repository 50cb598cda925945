/* Which articles an argument means (RFC 3977 section 6.2): a number or range in the selected group,
 * a Message-ID, or with no argument the current article. */
#ifndef UNSEEN_SERVE_SELECTION_H
#define UNSEEN_SERVE_SELECTION_H

#include "serve/lookup.h"

/* Sets the query's group and range, or makes it ask for *id, which it sets.  False if it has had to
 * answer the reader. */
MUST_CHECK bool selection_parse(struct client *client, struct span argument, bool takes_range,
                                struct query *query, struct msgid *id);

/* Answers that the argument means no article. */
void selection_refuse(struct client *client, struct span argument);

#endif

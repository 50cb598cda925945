/* The catalog, as a connection uses it.  What has gathered is sent between sessions, and after
 * CATALOG_FAILED or false the reader has had its answer, or has gone. */
#ifndef UNSEEN_SERVE_LOOKUP_H
#define UNSEEN_SERVE_LOOKUP_H

#include "serve/client.h"

/* Adds to client->out for one article, and does not wait for anything. */
typedef void lookup_visit(struct client *client, const struct item *item, void *context);

MUST_CHECK enum catalog_status lookup_group(struct client *client, struct span name,
                                            struct group_summary *group);
MUST_CHECK bool lookup_groups(struct client *client, struct span wildmat,
                              struct group_summaries *groups);

/* Visits what the query finds. */
MUST_CHECK enum catalog_status lookup_articles(struct client *client, struct query query,
                                               lookup_visit *visit, void *context);

/* Reads which articles an argument means (RFC 3977 section 6.2): a number or range in the selected
 * group, a Message-ID, or if absent the current article.  Sets the query's group and range, or
 * makes it ask for *id, which it sets.  False if it has had to answer the reader. */
MUST_CHECK bool lookup_parse(struct client *client, struct span argument, bool takes_range,
                             struct query *query, struct msgid *id);

/* Answers that the argument means no article. */
void lookup_refuse(struct client *client, struct span argument);

#endif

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

/* Visits what the query finds: in these groups, unless they are NULL. */
MUST_CHECK enum catalog_status lookup_articles(struct client *client,
                                               const struct group_summaries *groups,
                                               struct query query, lookup_visit *visit,
                                               void *context);

#endif

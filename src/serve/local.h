/* The outbox's notices as a group.  For catalog.c, whose contracts these calls keep. */
#ifndef UNSEEN_SERVE_LOCAL_H
#define UNSEEN_SERVE_LOCAL_H

#include "outbox/notices.h"
#include "serve/catalog.h"

#define LOCAL_GROUP NOTICES_GROUP
#define LOCAL_TITLE "Your posts that were refused, and why"

/* The group exists once it has had a notice. */
enum catalog_status local_find(struct client *client, struct listing *listing);

enum catalog_status local_walk(struct client *client, const struct query *query);

#endif

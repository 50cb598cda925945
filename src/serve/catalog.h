/* The groups and articles that a reader is offered: the spool's, and the local ones.  Each call
 * reads them afresh, in short sessions.  After CATALOG_FAILED the reader has had its answer. */
#ifndef UNSEEN_SERVE_CATALOG_H
#define UNSEEN_SERVE_CATALOG_H

#include "serve/arguments.h"
#include "serve/client.h"

enum catalog_status { CATALOG_FOUND, CATALOG_NONE, CATALOG_FAILED };

struct group_summary {
    struct group_id id;
    struct group_id name; /* as this reader is given it */
    uint32_t count, low, high;
    char status;      /* y, m or n */
    bool needs_login; /* set by catalog_find, if this reader must log in to enter it */
    int64_t created;
    struct buf title; /* clean */
};

struct group_summaries {
    struct group_summary *items;
    size_t count;
};

/* By any name that access_find takes.  The summary has no title and no status. */
MUST_CHECK enum catalog_status catalog_find(struct client *client, struct span name,
                                            struct group_summary *group);

/* The groups that match, in order.  Call catalog_free either way. */
MUST_CHECK enum catalog_status catalog_list(struct client *client, struct span wildmat,
                                            struct group_summaries *groups);
void catalog_free(struct group_summaries *groups);

/* An article that a query has found. */
struct item {
    uint32_t number; /* 0 if it was asked for by Message-ID */
    struct msgid id;
    int64_t arrived;
    const struct rendering *rendering; /* NULL with DEPTH_NUMBER */
};

enum depth { DEPTH_NUMBER, DEPTH_HEAD, DEPTH_BODY };

struct query {
    const char *group; /* its ID; NULL to ask for the article `id` */
    struct msgid id;
    struct range range;
    bool backwards;
    bool first_only;
    bool takes_old_number; /* the one number of the range may be that of a replaced version */
    enum depth depth;

    /* May add to client->out, which is sent between sessions, but must not wait for anything.  With
     * DEPTH_BODY, which needs first_only, it is called after the session. */
    void (*visit)(struct client *client, const struct item *item, void *context);
    void *context;
};

/* Visits the articles in the order of their numbers. */
MUST_CHECK enum catalog_status catalog_walk(struct client *client, const struct query *query);

/* The same for every article of these groups.  False where the other gives CATALOG_FAILED. */
MUST_CHECK bool catalog_walk_all(struct client *client, const struct group_summaries *groups,
                                 const struct query *query);

#endif

/* The groups and articles that a viewer is offered: the spool's, and the local ones.  unseen-serve,
 * search, the Maildirs and "show" all read through it, so they agree.  Each call reads afresh, in
 * sessions that are short enough not to hold up a pull. */
#ifndef UNSEEN_CATALOG_CATALOG_H
#define UNSEEN_CATALOG_CATALOG_H

#include "people/standing.h"
#include "render/filters.h"
#include "render/render.h"

/* One person's access.  Set the fields up to commands, zero the rest, and end with
 * catalog_close. */
struct catalog {
    const struct config *config;
    const struct log *log;
    const struct style *style;
    const struct reading_key *reading_key; /* without it, nothing private is offered */
    /* If set, the user's posts show the address that readers cancel by, and mail counts as seen. */
    bool for_newsreader;
    const char *commands; /* as in struct local_reader */

    /* Kept from call to call, so that they are read only when they have changed */
    struct choices choices;
    struct filter_channels channels;
};

void catalog_close(struct catalog *catalog);

enum catalog_status { CATALOG_FOUND, CATALOG_NONE, CATALOG_FAILED };

struct group_summary {
    struct group_id id;
    struct group_id name; /* in the catalog's style */
    uint32_t count, low, high;
    char status;      /* y, m or n */
    bool is_private;  /* its articles are offered only with the reading key */
    bool needs_login; /* it is private, and a login would bring that key */
    int64_t created;
    struct buf title; /* clean */
    enum name_standing standing;
};

struct group_summaries {
    struct group_summary *items;
    size_t count;
};

/* The group that a name means, in any form that the leaf shows.  It gets no title, status or
 * standing. */
MUST_CHECK enum catalog_status catalog_find(struct catalog *catalog, struct span name,
                                            struct group_summary *group, struct error *error);

/* The groups that match, in order.  Call catalog_free either way. */
MUST_CHECK bool catalog_list(struct catalog *catalog, struct span wildmat,
                             struct group_summaries *groups, struct error *error);
void catalog_free(struct group_summaries *groups);

/* An article that a query has found. */
struct item {
    uint32_t number; /* 0 if it was asked for by Message-ID */
    struct msgid id;
    int64_t date, arrived;
    size_t index;            /* of its ID in the query, or of its group in the query's groups */
    struct versions earlier; /* with DEPTH_BODY: the versions that it replaces */
    const struct rendering *rendering; /* NULL with DEPTH_NUMBER */
    /* NULL if the rendering has files: those are slow to read, so the session has been ended. */
    struct view *view;
};

enum depth { DEPTH_NUMBER, DEPTH_HEAD, DEPTH_BODY };

/* Article numbers.  Empty if from is above to. */
struct range {
    uint32_t from, to;
};

struct query {
    /* Set one of these three. */
    const char *group;                    /* its ID */
    const struct group_summaries *groups; /* each is walked forwards over the range */
    struct msgid_list ids;
    struct range range;
    bool backwards;
    bool first_only;
    bool takes_old_number; /* the one number of the range may be that of a replaced version */
    enum depth depth;

    /* Runs in a session, so it gathers and must not wait.  It returns true when it has gathered so
     * much that the session should end. */
    bool (*visit)(void *context, const struct item *item);
    /* Unless NULL, passes on what has gathered, between sessions.  False ends the walk as failed.
     */
    bool (*pass_on)(void *context, struct error *error);
    void *context;
};

/* Visits the articles in the order of their numbers, or of ids. */
MUST_CHECK enum catalog_status catalog_walk(struct catalog *catalog, const struct query *query,
                                            struct error *error);

/* Renders the newest version of any held article, also of one that is hidden or is not for reading,
 * such as a cancel.  renderer is zeroed; call render_free either way. */
MUST_CHECK enum catalog_status catalog_render(struct catalog *catalog, const struct msgid *id,
                                              struct renderer *renderer, struct error *error);

#endif

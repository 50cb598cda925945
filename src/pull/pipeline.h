/* Keeps many requests on their way to a peer, and turns the answers into examined batches. */
#ifndef UNSEEN_PULL_PIPELINE_H
#define UNSEEN_PULL_PIPELINE_H

#include "pull/backlog.h"
#include "pull/redial.h"
#include "pull/wants.h"
#include "pull/window.h"

/* An ARTICLE command that has not been answered. */
struct pipeline_request {
    struct msgid id;
    size_t ahead;    /* requests on their way when it was sent */
    int64_t sent_at; /* by peer_waited */
};

struct pipeline {
    struct visit *visit;
    struct fetcher *fetcher;
    struct wants wants;
    struct backlog *listed; /* what is yet to be sifted; NULL when fetching again */
    struct error trouble;   /* why the first ID was withheld */
    struct msgid_list gone; /* of those fetched again, the IDs answered with 430 */
    uint64_t received;      /* articles, for --max-articles */
    int64_t began;          /* ticks */

    struct redial redial;
    struct window window;
    struct pipeline_request requests[WINDOW_MOST]; /* a ring, which these two count round */
    uint64_t sent, answered;
    struct buf raw;
    struct batch open; /* being filled */
    int64_t open_since;
    struct batch parked;   /* waiting for manifests */
    bool asking;           /* for those manifests */
    uint64_t manifests_at; /* they come when this many requests have been answered */
};

struct pipeline *pipeline_new(struct visit *visit);
void pipeline_free(struct pipeline *line);

/* Both fetch up to --max-articles, with the manifests in wants, and commit.  False if the visit has
 * failed; what came whole is committed even then. */

/* Fetches what we lack of a listing. */
MUST_CHECK bool pipeline_fetch(struct pipeline *line, struct backlog *listed);

/* Fetches articles that were counted when they first came. */
MUST_CHECK bool pipeline_refetch(struct pipeline *line, const struct msgid_list *ids);

#endif

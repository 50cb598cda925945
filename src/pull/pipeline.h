/* Keeps many requests on their way to a peer, and turns the answers into batches.  A batch that
 * lacks manifests waits for them while the next one fills. */
#ifndef UNSEEN_PULL_PIPELINE_H
#define UNSEEN_PULL_PIPELINE_H

#include "pull/intake.h"
#include "pull/queue.h"
#include "pull/redial.h"
#include "pull/wants.h"

struct pipeline {
    struct visit *visit;
    struct queue queue;
    struct wants wants;
    struct error trouble;   /* why the first ID was left unhandled */
    struct msgid_list gone; /* of those fetched again, the IDs answered with 430 */
    bool refetching;        /* the listing is done, and what it asks for now has been counted */
    uint64_t fetched;
    int64_t began; /* ticks */

    struct intake intake;
    struct redial redial;
    size_t window;
    size_t usual_octets;
    struct buf raw;
    struct batch open; /* being filled */
    int64_t open_since;
    struct batch parked; /* waiting for manifests */
    bool asking;
    size_t answers_at; /* they come when this many articles have been answered */
};

void pipeline_init(struct pipeline *line, struct visit *visit, struct msgid_list *ids);
void pipeline_free(struct pipeline *line);

/* How what has come so far is to be committed. */
struct commit_mode pipeline_mode(const struct pipeline *line);

/* Fetches what is in wants and in queue, up to --max-articles, and commits it.  False if the visit
 * has failed; what came whole is committed even then. */
bool pipeline_run(struct pipeline *line);

#endif

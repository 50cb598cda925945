/* The peers of one round share the fetching.  Each has a queue of the IDs that it listed and we
 * lack, and an ID is asked of one peer at a time.  A copy that is stored settles the ID for all.
 * After any other outcome it is done for that peer, and goes on to the next that listed it.
 *
 * Each peer's thread makes these calls on its own fetcher.  jobs.h has the workings. */
#ifndef UNSEEN_PULL_SHARE_H
#define UNSEEN_PULL_SHARE_H

#include "ingest/commit.h"
#include "pull/progress.h"

#include <stdatomic.h>

struct share;
struct fetcher; /* one peer's part in it */

/* For at most this many fetchers. */
struct share *share_new(const char *state_dir, size_t peers, struct progress *progress);

/* After every fetcher has finished.  Frees the fetchers too. */
void share_free(struct share *share);

size_t share_peers(const struct share *share);
bool share_has_others(const struct share *share);

/* Others' requests are taken over once they are `patience` milliseconds old. */
struct fetcher *share_join(struct share *share, struct source *source, int64_t patience);

/* Begins a run over some IDs, which share_finish ends.  Its copies are committed in this mode. */
void share_begin(struct fetcher *fetcher, struct commit_mode mode);

/* How many IDs the queue should be given now; often none. */
size_t share_room(struct fetcher *fetcher);

/* Adds IDs to the queue, and says whether they are the run's last.  If they were found lacking in
 * the spool, that session must still be open: else another peer might store one in between. */
void share_add(struct fetcher *fetcher, const struct msgid *ids, size_t count, bool last);

/* Gives at most `most` IDs to ask for: in listed order those that nobody is fetching and, if they
 * are too few, those that another peer has been too long about. */
size_t share_take(struct fetcher *fetcher, struct msgid *ids, size_t most);

enum share_answer {
    SHARE_CAME,     /* the copy is to follow by share_deliver */
    SHARE_GONE,     /* the peer no longer has it */
    SHARE_WITHHELD, /* it would not or could not send it; unhandled, unless another peer does */
    SHARE_NONE,     /* the connection broke first, so it may be asked of any peer again */
};

/* Tells what became of a request.  False if the answer is of no use, since another was quicker. */
bool share_answer(struct fetcher *fetcher, const struct msgid *id, enum share_answer answer);

/* Takes over examined copies and manifests on request, leaving the batch empty.  It waits while the
 * spool is behind.  This and the next two fail if a commit has, whoever's it was. */
MUST_CHECK bool share_deliver(struct fetcher *fetcher, struct batch *batch, struct error *error);

/* A manifest too is asked of one peer at a time.  True if this fetcher is to ask for the group's in
 * its next round of requests; false if another has claimed that. */
bool share_claim(struct fetcher *fetcher, struct span group);

/* Says that the fetcher has delivered all that it will get of what it has claimed so far. */
void share_end_round(struct fetcher *fetcher);

/* How another's claim stands.  After FAILED, the fetcher should ask its own peer. */
enum share_claim { SHARE_CLAIM_OPEN, SHARE_CLAIM_MET, SHARE_CLAIM_FAILED };
enum share_claim share_check_claim(struct fetcher *fetcher, struct span group);

/* For a fetcher with nothing to ask for or to read: waits a moment for the others or the spool.
 * Sets *done instead if the run's IDs are all settled. */
MUST_CHECK bool share_wait(struct fetcher *fetcher, bool *done, struct error *error);

/* What became of a run's IDs, as far as the source's tally does not say. */
struct share_counts {
    uint64_t fetched;   /* this fetcher's copy was judged */
    uint64_t by_others; /* another's copy was stored */
    uint64_t withheld;
    uint64_t left; /* not asked for, or not answered */
};

/* Ends the run, at any point.  Returns once all that the fetcher delivered is durable. */
MUST_CHECK bool share_finish(struct fetcher *fetcher, struct share_counts *counts,
                             struct error *error);

/* Becomes true when others have settled the run's last IDs by taking them over, so that whatever
 * this fetcher still waits for from its peer is of no use. */
const atomic_bool *share_overtaken(const struct fetcher *fetcher);

#endif

/* The workings of share.h, for share.c, order.c, claims.c and intake.c.  One lock guards all of it.
 *
 * An ID that some peer is to fetch is a job, which goes through these states:
 *
 *   FREE        nobody is fetching it
 *   ASKED       its holder has sent ARTICLE
 *   ARRIVED     the holder has the copy, and is filling or examining its batch
 *   READY       the copy is examined, and waits for all that the holder listed before it
 *   COMMITTING  it is on its way into the spool
 *   STORED      it is settled for everyone.  After any other verdict it is FREE for the others
 *
 * So each copy is judged after everything that its peer listed earlier, as if that peer had sent it
 * all.  Where peers list in different orders and so wait for one another, a copy is judged in the
 * order of one of the others.  A peer that stalls holds the others up only until they take over its
 * jobs, which they may do in any state before COMMITTING. */
#ifndef UNSEEN_PULL_JOBS_H
#define UNSEEN_PULL_JOBS_H

#include "pull/share.h"

enum job_state { JOB_FREE, JOB_ASKED, JOB_ARRIVED, JOB_READY, JOB_COMMITTING, JOB_STORED };

struct fetch_job {
    struct msgid id;
    enum job_state state;
    struct fetcher *holder;
    int64_t since;          /* in this state, by the share's clock */
    struct candidate *copy; /* while READY */
    bool decisive;          /* later verdicts may hang on whether this copy is stored */

    /* Sets of fetchers, by their bits */
    uint32_t queued;   /* it is in their queues */
    uint32_t asking;   /* they wait for its copy, or have one to deliver */
    uint32_t done;     /* they will not ask for it again */
    uint32_t withheld; /* their peers did not send it */
};

struct fetcher {
    struct share *share;
    struct source *source;
    uint32_t bit;
    int64_t patience;
    int64_t heard_at; /* its last answer, by the share's clock */

    /* Those before head are settled.  Those before passed hold up none of its later copies. */
    struct fetch_job **queue;
    size_t head, passed, count;
    bool complete; /* the run's last IDs have been added */
    bool unsure;   /* it has passed a decisive copy of another's that has no verdict yet */

    struct commit_mode mode;
    size_t ready;          /* its READY copies */
    uint64_t rounds_ended; /* see share_end_round */
    size_t uncommitted;    /* its parts of the intake */
    struct share_counts counts;
    bool lost_a_job;
    atomic_bool overtaken;
};

/* Copies on their way into the spool, in the order in which they are to be judged. */
struct intake {
    struct commit_part *parts; /* a run of copies from one fetcher... */
    struct fetcher **senders;  /* ...and that fetcher */
    size_t part_count;
    struct fetch_job **jobs;
    size_t job_count;
    size_t articles, octets, weight;
    size_t chains; /* among them, each costly to verify */
    int64_t since;
};

struct share {
    const char *state_dir;
    struct progress *progress;
    size_t peers, queue_size;

    pthread_mutex_t lock;
    pthread_cond_t changed; /* also signalled ten times a second */
    int64_t now;            /* milliseconds that the committer has spent waiting */
    struct map jobs;        /* by Message-ID */
    struct map claims;      /* by Group ID */
    size_t ready_weight;    /* of all READY copies */
    struct fetcher *fetchers;
    size_t fetcher_count;

    struct intake intake;
    bool urgent;  /* someone is waiting for the intake to be committed */
    bool proving; /* the committer is at work on many chains */
    pthread_t committer;
    int bell; /* an eventfd that wakes the committer */
    bool running, stopping;
    struct error error; /* once it is set, nothing more is committed */
};

/* In order.c */

/* Whether the job's holder has taken so long that this fetcher may take it over. */
bool order_is_overdue(const struct fetcher *fetcher, const struct fetch_job *job);

/* The same for something that the holder has had in hand since then. */
bool order_holder_is_late(const struct fetcher *fetcher, const struct fetcher *holder,
                          int64_t since);

/* Whether it waits for another's READY copy, and that is overdue. */
bool order_is_held_up(const struct fetcher *fetcher);

/* Hands over a READY job's copy.  The caller gives the job its next state. */
struct candidate *order_remove_copy(struct fetch_job *job);

/* Sends the fetcher's READY copies to the intake out of turn.  What they waited for may be a
 * manifest that allows them, so from then on its copies are judged as having gaps. */
void order_release_all(struct fetcher *fetcher);

/* Releases every copy whose turn has come, drops what is settled, and wakes those who wait. */
void order_advance(struct share *share);

/* Counts the first job of the queue by the state that it is in, and takes it out. */
void order_drop_first(struct fetcher *fetcher);

/* In claims.c */

void claims_note_came(struct share *share, struct span group);

/* In intake.c */

/* Starts the committer's thread, if it is not running. */
void intake_start(struct share *share);

/* Ends it.  Call it without the lock. */
void intake_stop(struct share *share);

/* Takes over the copy.  job is NULL for a manifest on request. */
void intake_add(struct fetcher *sender, struct candidate *copy, struct fetch_job *job);

/* Whether more copies may be delivered now. */
bool intake_has_room(const struct share *share);

/* Makes the committer store what the intake holds without delay. */
void intake_hurry(struct share *share);

#endif

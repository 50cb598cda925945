/* When a copy's turn has come to be judged, and when a job is settled. */
#include "pull/jobs.h"

/* A copy in hand also waits for its batch to fill, for manifests, and for its turn. */
enum { IN_HAND_PATIENCES = 3 };

bool order_holder_is_late(const struct fetcher *fetcher, const struct fetcher *holder,
                          int64_t since)
{
    int64_t now = fetcher->share->now;
    return now - holder->heard_at > fetcher->patience ||
           now - since > IN_HAND_PATIENCES * fetcher->patience;
}

bool order_is_overdue(const struct fetcher *fetcher, const struct fetch_job *job)
{
    int64_t now = fetcher->share->now;
    if (job->state == JOB_FREE || job->state == JOB_ASKED)
        return now - job->since > fetcher->patience;
    if (job->state == JOB_ARRIVED)
        return order_holder_is_late(fetcher, job->holder, job->since);
    return job->state == JOB_READY && now - job->since > IN_HAND_PATIENCES * fetcher->patience;
}

struct candidate *order_remove_copy(struct fetch_job *job)
{
    struct candidate *copy = job->copy;
    job->holder->ready--;
    job->holder->share->ready_weight -= copy->weight;
    job->copy = NULL;
    return copy;
}

static void release(struct fetch_job *job)
{
    job->holder->counts.fetched++;
    job->state = JOB_COMMITTING;
    intake_add(job->holder, order_remove_copy(job), job);
}

void order_release_all(struct fetcher *fetcher)
{
    fetcher->mode.has_gaps = fetcher->mode.has_gaps || fetcher->ready;
    for (size_t i = fetcher->passed; fetcher->ready && i < fetcher->count; i++)
        if (fetcher->queue[i]->state == JOB_READY && fetcher->queue[i]->holder == fetcher)
            release(fetcher->queue[i]);
    order_advance(fetcher->share);
}

static bool is_settled(const struct fetcher *fetcher, const struct fetch_job *job)
{
    return job->state == JOB_STORED || (job->done & fetcher->bit);
}

/* The fetcher whose READY copy this one waits for, or NULL. */
static const struct fetcher *awaited_by(const struct fetcher *fetcher)
{
    const struct fetch_job *job =
        fetcher->passed < fetcher->count ? fetcher->queue[fetcher->passed] : NULL;
    return job && job->state == JOB_READY && job->holder != fetcher && !is_settled(fetcher, job)
               ? job->holder
               : NULL;
}

bool order_is_held_up(const struct fetcher *fetcher)
{
    return awaited_by(fetcher) && order_is_overdue(fetcher, fetcher->queue[fetcher->passed]);
}

/* Peers that list in different orders can come to wait for one another. */
static bool waits_in_a_ring(const struct fetcher *fetcher)
{
    const struct fetcher *next = awaited_by(fetcher);
    for (size_t i = 0; next && next != fetcher && i < fetcher->share->fetcher_count; i++)
        next = awaited_by(next);
    return next == fetcher;
}

/* Whether the copy must wait for the verdict on a decisive one that another peer sent. */
static bool awaits_verdict(const struct fetcher *fetcher, const struct fetch_job *job)
{
    /* Manifests come in long runs, and what they lack only defers them. */
    return (fetcher->unsure || job->holder->unsure) && !job->copy->manifest;
}

/* Whether the fetcher's later copies need not wait for this job.  Sets *released if it sent the
 * job's copy on. */
static bool pass(struct fetcher *fetcher, struct fetch_job *job, bool *released)
{
    if (is_settled(fetcher, job))
        return true;
    if (job->state == JOB_READY) {
        if (job->holder != fetcher && !waits_in_a_ring(fetcher))
            return false;
        if (awaits_verdict(fetcher, job)) {
            intake_hurry(fetcher->share);
            return false;
        }
        release(job);
        *released = true;
    }
    if (job->state == JOB_COMMITTING) {
        fetcher->unsure = fetcher->unsure || (job->decisive && job->holder != fetcher);
        return true;
    }
    bool others_may_bring_it = job->queued & ~job->done & ~job->withheld;
    if (!(job->withheld & fetcher->bit) || (others_may_bring_it && !order_is_overdue(fetcher, job)))
        return false;
    job->done |= fetcher->bit;
    fetcher->mode.has_gaps = true;
    return true;
}

static void count_unfetched(struct fetcher *fetcher, const struct fetch_job *job)
{
    if (job->state == JOB_STORED)
        fetcher->counts.by_others++;
    else if (job->withheld & fetcher->bit)
        fetcher->counts.withheld++;
    else
        fetcher->counts.left++;
}

void order_drop_first(struct fetcher *fetcher)
{
    struct fetch_job *job = fetcher->queue[fetcher->head++];
    uint32_t bit = fetcher->bit;
    /* What is gone, or was judged, has been counted. */
    if (!(job->done & ~job->withheld & bit))
        count_unfetched(fetcher, job);
    fetcher->lost_a_job = fetcher->lost_a_job || (job->asking & bit);
    job->queued &= ~bit;
    job->asking &= ~bit;
    job->done &= ~bit;
    job->withheld &= ~bit;
    if (job->queued)
        return;
    map_remove(&fetcher->share->jobs, msgid_span(&job->id));
    free(job);
    progress_add(fetcher->share->progress, 0, 1);
}

void order_advance(struct share *share)
{
    struct fetcher *end = share->fetchers + share->fetcher_count;
    for (bool released = true; released;) {
        released = false;
        for (struct fetcher *fetcher = share->fetchers; fetcher != end; fetcher++)
            while (fetcher->passed < fetcher->count &&
                   pass(fetcher, fetcher->queue[fetcher->passed], &released))
                fetcher->passed++;
    }
    for (struct fetcher *fetcher = share->fetchers; fetcher != end; fetcher++) {
        while (fetcher->head < fetcher->passed &&
               is_settled(fetcher, fetcher->queue[fetcher->head]))
            order_drop_first(fetcher);
        if (fetcher->complete && fetcher->head == fetcher->count && fetcher->lost_a_job)
            fetcher->overtaken = true;
    }
    pthread_cond_broadcast(&share->changed);
}

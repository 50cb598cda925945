/* Which peer asks for which ID. */
#include "pull/jobs.h"

#include "base/limits.h"

_Static_assert(LIMIT_PEERS <= 32, "each fetcher needs a bit of a uint32_t");

/* A queue must outlast what is in flight and uncommitted; all of them together bound the memory. */
enum { LEAST_QUEUE = 8192, MOST_QUEUE = 32768, ALL_QUEUES = 65536 };

/* With this much waiting for its turn, from all peers together, a fetcher asks for nothing further
 * on, and stops reading for as long as its turn is likely to come.  Past twice as much, its copies
 * go out of turn. */
enum { READY_WEIGHT = 6 << 20 };

struct share *share_new(const char *state_dir, size_t peers, struct progress *progress)
{
    struct share *share = mem_alloc(1, sizeof *share);
    size_t each = peers > 1 ? ALL_QUEUES / peers : MOST_QUEUE;
    *share = (struct share){.state_dir = state_dir,
                            .progress = progress,
                            .peers = peers,
                            .queue_size = each > LEAST_QUEUE ? each : LEAST_QUEUE,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .fetchers = mem_alloc(peers, sizeof(struct fetcher)),
                            .bell = -1};
    return share;
}

void share_free(struct share *share)
{
    intake_stop(share);
    for (size_t i = 0; i < share->fetcher_count; i++)
        free(share->fetchers[i].queue);
    free(share->fetchers);
    map_free(&share->jobs, NULL);
    map_free(&share->claims, free);
    pthread_cond_destroy(&share->changed);
    pthread_mutex_destroy(&share->lock);
    free(share);
}

size_t share_peers(const struct share *share)
{
    return share->peers;
}

bool share_has_others(const struct share *share)
{
    return share->peers > 1;
}

const atomic_bool *share_overtaken(const struct fetcher *fetcher)
{
    return &fetcher->overtaken;
}

static struct share *enter(const struct fetcher *fetcher)
{
    pthread_mutex_lock(&fetcher->share->lock);
    return fetcher->share;
}

/* Unlocks, and says whether all commits have gone well. */
static bool leave(struct share *share, struct error *error)
{
    bool well = !share->error.status;
    if (!well)
        *error = share->error;
    pthread_mutex_unlock(&share->lock);
    return well;
}

struct fetcher *share_join(struct share *share, struct source *source, int64_t patience)
{
    pthread_mutex_lock(&share->lock);
    struct fetcher *fetcher = &share->fetchers[share->fetcher_count];
    fetcher->share = share;
    fetcher->source = source;
    fetcher->bit = UINT32_C(1) << share->fetcher_count++;
    fetcher->patience = patience;
    pthread_mutex_unlock(&share->lock);
    return fetcher;
}

void share_begin(struct fetcher *fetcher, struct commit_mode mode)
{
    struct share *share = enter(fetcher);
    fetcher->mode = mode;
    fetcher->counts = (struct share_counts){0};
    fetcher->complete = fetcher->lost_a_job = fetcher->unsure = false;
    fetcher->overtaken = false;
    pthread_mutex_unlock(&share->lock);
}

size_t share_room(struct fetcher *fetcher)
{
    struct share *share = enter(fetcher);
    size_t queued = fetcher->count - fetcher->head;
    pthread_mutex_unlock(&share->lock);
    return queued > share->queue_size / 2 ? 0 : share->queue_size - queued;
}

/* Moves the queue to the start of its array, with room for more. */
static void make_room(struct fetcher *fetcher, size_t more)
{
    fetcher->count -= fetcher->head;
    fetcher->passed -= fetcher->head;
    if (fetcher->count)
        memmove(fetcher->queue, fetcher->queue + fetcher->head,
                fetcher->count * sizeof(struct fetch_job *));
    fetcher->head = 0;
    fetcher->queue = mem_resize(fetcher->queue, fetcher->count + more, sizeof(struct fetch_job *));
}

void share_add(struct fetcher *fetcher, const struct msgid *ids, size_t count, bool last)
{
    struct share *share = enter(fetcher);
    int64_t repeats = 0;
    if (count) {
        intake_start(share);
        make_room(fetcher, count);
    }
    for (size_t i = 0; i < count; i++) {
        void **slot = map_slot(&share->jobs, msgid_span(&ids[i]));
        struct fetch_job *job = *slot;
        repeats += job != NULL;
        if (!job) {
            *slot = job = mem_alloc(1, sizeof *job);
            job->id = ids[i];
            job->since = share->now;
        }
        if (job->queued & fetcher->bit)
            fetcher->counts.by_others++;
        else
            fetcher->queue[fetcher->count++] = job;
        job->queued |= fetcher->bit;
    }
    progress_add(share->progress, -repeats, 0);
    fetcher->complete = last;
    order_advance(share);
    pthread_mutex_unlock(&share->lock);
}

static void hold(struct fetcher *fetcher, struct fetch_job *job, enum job_state state)
{
    job->state = state;
    job->holder = fetcher;
    job->since = fetcher->share->now;
}

static size_t take(struct fetcher *fetcher, struct msgid *ids, size_t most, bool from_others)
{
    size_t count = 0, ready_seen = 0;
    bool crowded = fetcher->share->ready_weight >= READY_WEIGHT;
    /* Another's copy may be judged only in its own turn, so if that does not come we fetch ours. */
    enum job_state last_taken = from_others && order_is_held_up(fetcher) ? JOB_READY : JOB_ARRIVED;
    for (size_t i = fetcher->passed; i < fetcher->count && count < most; i++) {
        struct fetch_job *job = fetcher->queue[i];
        bool own_copy = job->state == JOB_READY && job->holder == fetcher;
        if (own_copy && ++ready_seen == fetcher->ready && crowded)
            break;
        if (own_copy || job->state > last_taken ||
            ((job->asking | job->done | job->withheld) & fetcher->bit))
            continue;
        if (job->state == JOB_FREE || (from_others && order_is_overdue(fetcher, job))) {
            if (job->state == JOB_READY)
                candidate_free(order_remove_copy(job));
            hold(fetcher, job, JOB_ASKED);
            job->asking |= fetcher->bit;
            ids[count++] = job->id;
        }
    }
    return count;
}

size_t share_take(struct fetcher *fetcher, struct msgid *ids, size_t most)
{
    struct share *share = enter(fetcher);
    size_t count = 0;
    if (!share->error.status)
        count = take(fetcher, ids, most, false);
    if (!share->error.status && count < most && share_has_others(share))
        count += take(fetcher, ids + count, most - count, true);
    pthread_mutex_unlock(&share->lock);
    return count;
}

/* The job, if the fetcher has asked for it and no copy has been delivered yet.  Else NULL, and the
 * fetcher is no longer asking. */
static struct fetch_job *find_open(struct fetcher *fetcher, const struct msgid *id)
{
    struct fetch_job *job = map_get(&fetcher->share->jobs, msgid_span(id));
    if (!job || !(job->asking & fetcher->bit))
        return NULL;
    if (job->state < JOB_READY)
        return job;
    job->asking &= ~fetcher->bit;
    return NULL;
}

static void let_go(struct fetcher *fetcher, struct fetch_job *job)
{
    job->asking &= ~fetcher->bit;
    if (job->holder == fetcher && (job->state == JOB_ASKED || job->state == JOB_ARRIVED))
        hold(fetcher, job, JOB_FREE);
}

bool share_answer(struct fetcher *fetcher, const struct msgid *id, enum share_answer answer)
{
    struct share *share = enter(fetcher);
    struct fetch_job *job = find_open(fetcher, id);
    fetcher->heard_at = share->now;
    if (job && answer == SHARE_CAME && job->state != JOB_ARRIVED) {
        hold(fetcher, job, JOB_ARRIVED);
    } else if (job && answer != SHARE_CAME) {
        job->done |= answer == SHARE_GONE ? fetcher->bit : 0;
        job->withheld |= answer == SHARE_WITHHELD ? fetcher->bit : 0;
        let_go(fetcher, job);
        order_advance(share);
    }
    pthread_mutex_unlock(&share->lock);
    return job != NULL;
}

static void take_copy(struct fetcher *fetcher, struct candidate *copy)
{
    if (copy->on_request) {
        if (verdict_ok(copy->verdict))
            claims_note_came(fetcher->share, copy->article.group);
        intake_add(fetcher, copy, NULL);
        return;
    }
    struct fetch_job *job = find_open(fetcher, &copy->id);
    if (!job) {
        candidate_free(copy);
        return;
    }
    hold(fetcher, job, JOB_READY);
    job->asking &= ~fetcher->bit;
    job->copy = copy;
    /* A spoilt copy may stand for a control article too. */
    job->decisive = !verdict_ok(copy->verdict) || article_kind_is_control(copy->article.kind);
    fetcher->ready++;
    fetcher->share->ready_weight += copy->weight;
}

/* Whether the fetcher's copies wait for something that is likely to come without its help. */
static bool turn_is_coming(const struct fetcher *fetcher)
{
    const struct fetch_job *next = fetcher->ready ? fetcher->queue[fetcher->passed] : NULL;
    return next && next->state != JOB_FREE &&
           (next->holder != fetcher || next->state >= JOB_READY) &&
           !order_is_overdue(fetcher, next);
}

bool share_deliver(struct fetcher *fetcher, struct batch *batch, struct error *error)
{
    struct share *share = enter(fetcher);
    if (batch->count)
        intake_start(share);
    while (!intake_has_room(share))
        pthread_cond_wait(&share->changed, &share->lock);
    for (size_t i = 0; share->running && i < batch->count; i++) {
        take_copy(fetcher, batch->items[i]);
        batch->items[i] = NULL;
    }
    batch_free(batch);
    fetcher->heard_at = share->now;
    order_advance(share);
    while (share->ready_weight >= READY_WEIGHT && turn_is_coming(fetcher)) {
        pthread_cond_wait(&share->changed, &share->lock);
        fetcher->heard_at = share->now;
    }
    if (share->ready_weight >= (size_t)2 * READY_WEIGHT)
        order_release_all(fetcher);
    return leave(share, error);
}

bool share_wait(struct fetcher *fetcher, bool *done, struct error *error)
{
    struct share *share = enter(fetcher);
    *done = fetcher->complete && fetcher->head == fetcher->count;
    if (fetcher->head < fetcher->count && !share->error.status) {
        intake_hurry(share);
        pthread_cond_wait(&share->changed, &share->lock);
    }
    return leave(share, error);
}

bool share_finish(struct fetcher *fetcher, struct share_counts *counts, struct error *error)
{
    struct share *share = enter(fetcher);
    fetcher->rounds_ended++;
    for (size_t i = fetcher->head; i < fetcher->count; i++)
        let_go(fetcher, fetcher->queue[i]);
    order_advance(share);
    while (turn_is_coming(fetcher))
        pthread_cond_wait(&share->changed, &share->lock);
    order_release_all(fetcher);
    while (fetcher->uncommitted) {
        intake_hurry(share);
        pthread_cond_wait(&share->changed, &share->lock);
    }
    while (fetcher->head < fetcher->count)
        order_drop_first(fetcher);
    fetcher->passed = fetcher->head;
    *counts = fetcher->counts;
    order_advance(share);
    return leave(share, error);
}

/* The committer: one thread that carries all peers' copies into the spool, so that the links and
 * the cores stay busy while the disk is.  It also keeps the share's clock. */
#include "pull/jobs.h"

#include "base/clock.h"
#include "net/transfer.h"
#include "spool/aside.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Over a slow link, readers should see articles before a whole transaction's worth has come. */
enum { PATIENCE_TICKS = 2000 };

/* Opening the spool is costly, so a commit starts only when another batch might not fit. */
enum { NEARLY_FULL_ARTICLES = INGEST_ARTICLES / 4 * 3, NEARLY_FULL_OCTETS = INGEST_OCTETS / 3 * 2 };

/* So many take long enough to verify that the cores should start at once. */
enum { MANY_CHAINS = 32 };

static bool is_full(const struct intake *intake)
{
    return intake->articles >= NEARLY_FULL_ARTICLES || intake->octets >= NEARLY_FULL_OCTETS ||
           intake->weight >= INGEST_WEIGHT;
}

/* Verifying many chains takes seconds, in which the links should not stand idle. */
bool intake_has_room(const struct share *share)
{
    return share->proving ? share->intake.weight < INGEST_WEIGHT * 3 / 2 : !is_full(&share->intake);
}

void intake_hurry(struct share *share)
{
    if (!share->intake.articles || share->urgent)
        return;
    share->urgent = true;
    eventfd_write(share->bell, 1);
}

/* Nothing runs beside the last commit, so the ones before it get smaller, and leave it little. */
static bool end_is_near(const struct fetcher *sender)
{
    size_t articles = sender->share->intake.articles;
    return sender->complete && articles >= INGEST_ARTICLES / 8 &&
           articles >= sender->count - sender->passed;
}

void intake_add(struct fetcher *sender, struct candidate *copy, struct fetch_job *job)
{
    struct intake *intake = &sender->share->intake;
    size_t count = intake->part_count;
    if (!count)
        intake->since = sender->share->now;
    if (!count || intake->senders[count - 1] != sender) {
        intake->parts = mem_grow(intake->parts, count, sizeof *intake->parts);
        intake->senders = mem_grow(intake->senders, count, sizeof(struct fetcher *));
        intake->parts[count] = (struct commit_part){.source = sender->source};
        intake->senders[intake->part_count++] = sender;
        sender->uncommitted++;
    }
    batch_add(&intake->parts[intake->part_count - 1].batch, copy);
    intake->articles++;
    intake->octets += copy->raw.len;
    intake->weight += copy->weight;
    if (job) {
        intake->jobs = mem_grow(intake->jobs, intake->job_count, sizeof(struct fetch_job *));
        intake->jobs[intake->job_count++] = job;
    }
    intake->chains += copy->manifest && copy->manifest->chain;
    if (is_full(intake) || intake->chains >= MANY_CHAINS || end_is_near(sender))
        intake_hurry(sender->share);
}

static void intake_free(struct intake *intake)
{
    for (size_t i = 0; i < intake->part_count; i++)
        batch_free(&intake->parts[i].batch);
    free(intake->parts);
    free(intake->senders);
    free(intake->jobs);
}

/* The spool is asked, since a copy that was deferred may have been stored after all. */
static bool find_stored(const struct share *share, const struct intake *intake, bool *stored,
                        struct error *error)
{
    int64_t horizon = policy_horizon(&intake->parts->source->ingest->policy, clock_now());
    struct spool *spool = spool_open_to_read(share->state_dir, error);
    for (size_t i = 0; spool && i < intake->job_count; i++)
        stored[i] = aside_known_publicly(spool, &intake->jobs[i]->id, horizon);
    return spool && spool_close(spool, error);
}

static void note_verdicts(struct share *share, const struct intake *intake, const bool *stored)
{
    for (size_t i = 0; i < intake->job_count; i++) {
        struct fetch_job *job = intake->jobs[i];
        job->done |= job->holder->bit;
        job->state = stored[i] ? JOB_STORED : JOB_FREE;
        job->since = share->now;
    }
    for (size_t i = 0; i < intake->part_count; i++)
        intake->senders[i]->uncommitted--;
    /* A job that is free again holds up what was listed after it. */
    for (size_t i = 0; i < share->fetcher_count; i++) {
        share->fetchers[i].passed = share->fetchers[i].head;
        share->fetchers[i].unsure = false;
    }
}

/* Gives up the lock meanwhile. */
static void commit(struct share *share)
{
    struct intake intake = share->intake;
    struct error error = share->error;
    share->intake = (struct intake){0};
    share->urgent = false;
    share->proving = intake.chains >= MANY_CHAINS;
    for (size_t i = 0; i < intake.part_count; i++)
        intake.parts[i].mode = intake.senders[i]->mode;
    pthread_cond_broadcast(&share->changed);
    pthread_mutex_unlock(&share->lock);

    bool *stored = mem_alloc(intake.job_count, sizeof *stored);
    bool done = !error.status && commit_parts(intake.parts, intake.part_count, &error) &&
                (!share_has_others(share) || find_stored(share, &intake, stored, &error));
    if (!done)
        memset(stored, 0, intake.job_count * sizeof *stored);

    pthread_mutex_lock(&share->lock);
    share->proving = false;
    if (!done)
        share->error = error;
    note_verdicts(share, &intake, stored);
    intake_free(&intake);
    free(stored);
}

/* Gives up the lock meanwhile.  Only this time counts, so a slow disk makes no peer seem late. */
static void idle(struct share *share)
{
    pthread_mutex_unlock(&share->lock);
    int64_t began = clock_ticks();
    struct pollfd bell = {.fd = share->bell, .events = POLLIN};
    int rung = poll(&bell, 1, TRANSFER_SLICE_MS);
    if (rung > 0)
        eventfd_read(share->bell, &(eventfd_t){0});
    pthread_mutex_lock(&share->lock);
    share->now += transfer_slice_cost(began, rung == 0);
}

static void *run_committer(void *context)
{
    struct share *share = context;
    pthread_mutex_lock(&share->lock);
    while (!share->stopping) {
        const struct intake *intake = &share->intake;
        if (intake->articles && (share->urgent || share->now - intake->since >= PATIENCE_TICKS))
            commit(share);
        else
            idle(share);
        order_advance(share);
    }
    pthread_mutex_unlock(&share->lock);
    return NULL;
}

void intake_start(struct share *share)
{
    if (share->running || share->error.status)
        return;
    share->bell = eventfd(0, EFD_CLOEXEC);
    if (share->bell >= 0)
        errno = pthread_create(&share->committer, NULL, run_committer, share);
    share->running = share->bell >= 0 && errno == 0;
    if (!share->running)
        error_system(&share->error, EX_TEMPFAIL, "cannot start a thread to store the articles");
}

void intake_stop(struct share *share)
{
    pthread_mutex_lock(&share->lock);
    share->stopping = true;
    pthread_mutex_unlock(&share->lock);
    if (share->running) {
        eventfd_write(share->bell, 1);
        pthread_join(share->committer, NULL);
    }
    if (share->bell >= 0)
        close(share->bell);
}

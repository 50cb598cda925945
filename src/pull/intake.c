#include "pull/intake.h"

#include "base/clock.h"

/* Over a slow link, readers should see articles before a whole transaction's worth has come. */
enum { PATIENCE_TICKS = 2000 };

/* Opening the spool is costly, so a commit starts only when another batch might not fit. */
enum { NEARLY_FULL_ARTICLES = INGEST_ARTICLES / 4 * 3, NEARLY_FULL_OCTETS = INGEST_OCTETS / 3 * 2 };

static void *commit(void *context)
{
    struct intake *intake = context;
    intake->committed =
        commit_batch(intake->source, &intake->committing, intake->mode, &intake->commit_error);
    return NULL;
}

static bool note_commit(struct intake *intake)
{
    if (!intake->committed)
        intake->error = intake->commit_error;
    return intake->committed;
}

static bool await_commit(struct intake *intake)
{
    if (intake->running) {
        pthread_join(intake->committer, NULL);
        intake->running = false;
        note_commit(intake);
    }
    return intake->error.status == EX_OK;
}

static bool start_commit(struct intake *intake, struct commit_mode mode)
{
    if (!await_commit(intake))
        return false;
    intake->mode = mode;
    batch_take(&intake->committing, &intake->examined);
    intake->running = pthread_create(&intake->committer, NULL, commit, intake) == 0;
    if (!intake->running)
        commit(intake);
    return intake->running || note_commit(intake);
}

bool intake_add(struct intake *intake, struct batch *batch, struct commit_mode mode)
{
    if (intake->error.status != EX_OK ||
        !ingest_examine(intake->source, batch, intake->retry_refused, &intake->error)) {
        batch_free(batch);
        return false;
    }
    struct batch *examined = &intake->examined;
    if (!examined->count)
        intake->examined_since = clock_ticks();
    batch_take(examined, batch);
    bool due = examined->count >= NEARLY_FULL_ARTICLES || examined->octets >= NEARLY_FULL_OCTETS ||
               examined->weight >= INGEST_WEIGHT ||
               clock_ticks() - intake->examined_since >= PATIENCE_TICKS;
    return !due || start_commit(intake, mode);
}

bool intake_finish(struct intake *intake, struct commit_mode mode)
{
    if (intake->examined.count)
        start_commit(intake, mode);
    batch_free(&intake->examined);
    return await_commit(intake);
}

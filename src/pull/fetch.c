#include "pull/fetch.h"

#include "pull/pipeline.h"
#include "pull/sift.h"
#include "spool/deferred.h"

#include <inttypes.h>

/* What earlier runs, and the rounds so far, have left to do. */
struct leftovers {
    const struct source *source;
    struct msgid_list bodiless; /* deferred from this peer, but not kept */
    bool awake;
};

static bool note_bodiless(void *context, const struct deferral *deferral)
{
    struct leftovers *left = context;
    if (!deferral->octets && deferral->origin.tag == left->source->origin.tag &&
        deferral->run != left->source->ingest->run)
        msgid_list_add(&left->bodiless, deferral->id);
    return true;
}

static bool find_leftovers(struct pipeline *line, struct leftovers *left)
{
    struct error error;
    struct spool *spool = spool_open_to_read(line->visit->pull->config->state_dir, &error);
    if (spool) {
        left->awake = deferred_any_awake(spool);
        wants_add_deferred(&line->wants, spool);
        if (line->listed)
            deferred_walk(spool, NULL, note_bodiless, left);
    }
    return (spool && spool_close(spool, &error)) || visit_fail_here(line->visit, &error);
}

/* A run that was stopped may have left articles that were woken, but not yet judged. */
static bool finish_waking(struct visit *visit)
{
    struct batch none = {0};
    struct error error;
    return commit_batch(visit->source, &none, visit_commit_mode(visit), &error) ||
           visit_fail_here(visit, &error);
}

/* Says whether there was more to do, and it went well. */
static bool another_round(struct pipeline *line)
{
    struct visit *visit = line->visit;
    struct source *source = visit->source;
    struct leftovers left = {.source = source};
    bool more = find_leftovers(line, &left) && (!left.awake || finish_waking(visit));
    for (; source->reopened.count; source->reopened.count--)
        msgid_list_add(&left.bodiless, source->reopened.items[source->reopened.count - 1]);
    more = more && (left.bodiless.count || wants_pending(&line->wants)) &&
           (visit->peer.link || visit_redial(visit) || visit_fail(visit)) &&
           pipeline_refetch(line, &left.bodiless);
    free(left.bodiless.items);
    return more;
}

/* An ID that was kept to be fetched again is no use once the peer has lost the article. */
static void forget_gone(struct visit *visit, struct msgid_list *gone)
{
    struct error error;
    struct spool *spool =
        spool_open_to_write(visit->pull->config->state_dir, INGEST_OCTETS, &error);
    struct deferral deferral;
    for (size_t i = 0; spool && gone->count && i < INGEST_ARTICLES; i++)
        if (deferred_find(spool, &visit->source->origin, &gone->items[--gone->count], &deferral))
            deferred_remove(spool, &deferral);
    if (!spool || !spool_close(spool, &error))
        visit_fail_here(visit, &error);
}

static void fetch_in_rounds(struct pipeline *line, struct backlog *listed)
{
    struct visit *visit = line->visit;
    if (!pipeline_fetch(line, listed))
        return;
    while (another_round(line))
        continue;
    while (line->gone.count && !visit->failure)
        forget_gone(visit, &line->gone);
}

void fetch_all(struct visit *visit, struct backlog *listed)
{
    progress_add(&visit->pull->progress, (int64_t)listed->count, 0);
    if (visit->pull->options.dry_run) {
        sift_count(visit, listed, &(uint64_t){0});
        return;
    }
    struct pipeline *line = pipeline_new(visit);
    fetch_in_rounds(line, listed);
    if (visit->unhandled)
        visit_leave_off(visit, "%s; %" PRIu64 " left for the next pull", line->trouble.text,
                        visit->unhandled);
    pipeline_free(line);
}

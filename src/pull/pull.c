#include "pull/pull.h"

#include "base/clock.h"
#include "base/lock.h"
#include "cursor/last_pull.h"
#include "identity/identity.h"
#include "ingest/expiry.h"
#include "pull/article.h"
#include "pull/on_news.h"
#include "pull/peers.h"
#include "pull/private.h"
#include "pull/report.h"
#include "pull/visit.h"
#include "review/review.h"

#include <stdio.h>
#include <unistd.h>

static void *visit_in_thread(void *visit)
{
    visit_run(visit);
    return NULL;
}

void pull_round(struct pull *pull, const struct config_peer *peers, size_t count)
{
    size_t first = pull->visit_count, started = 0;
    struct share *share = share_new(pull->config->state_dir, count, &pull->progress);
    for (size_t i = 0; i < count; i++) {
        pull->visits = mem_grow(pull->visits, pull->visit_count, sizeof(struct visit *));
        pull->visits[pull->visit_count++] = visit_new(pull, &peers[i], share);
    }
    pthread_t *threads = mem_alloc(count, sizeof *threads);
    for (size_t i = 0; i < count; i++)
        if (i + 1 < count &&
            pthread_create(&threads[started], NULL, visit_in_thread, pull->visits[first + i]) == 0)
            started++;
        else
            visit_run(pull->visits[first + i]);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
    share_free(share);
}

static bool unlock_node_key(struct pull *pull, struct error *error)
{
    const struct config *config = pull->config;
    if (!config->peer_count) /* nodes from a list are never shown it */
        return true;
    struct identity identity = identity_of(config);
    enum identity_status status = identity_unlock(&identity, IDENTITY_NODE, &pull->node_key, error);
    identity_forget(&identity);
    pull->has_node_key = status == IDENTITY_FOUND;
    return status != IDENTITY_FAILED;
}

/* Before any peer is troubled. */
static bool spool_is_usable(const struct pull *pull, struct error *error)
{
    struct spool *spool = spool_open_to_read(pull->config->state_dir, error);
    return spool && spool_close(spool, error);
}

static bool expire(const struct pull *pull, uint64_t *expired, struct error *error)
{
    struct expiry expiry = {.state_dir = pull->config->state_dir, .policy = &pull->ingest.policy};
    for (size_t i = 0; i < pull->visit_count; i++)
        expiry.clock_trusted = expiry.clock_trusted || pull->visits[i]->clocks_agree;
    bool done = expiry_run(&expiry, error);
    *expired = done ? expiry.articles : 0;
    return done;
}

static bool keep_last_pull(const struct pull *pull, struct error *error)
{
    json_t *record = last_pull_load(pull->config->state_dir);
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        last_pull_note(record, visit->address.text, clock_now(), visit_result(visit),
                       visit->failure ? visit->error.text : NULL);
    }
    bool saved = last_pull_save(record, pull->config->state_dir, error);
    json_decref(record);
    return saved;
}

static int status_of(const struct pull *pull)
{
    int status = EX_TEMPFAIL;
    size_t mistyped = 0;
    bool finished = false, disk_failed = false;
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        if (visit->failure == PEER_WRONG_KEY)
            return EX_NOPERM;
        if (visit->failure == PEER_PROTOCOL_ERROR)
            status = EX_PROTOCOL;
        if (visit->error.status == EX_CONFIG && ++mistyped == pull->visit_count)
            status = EX_CONFIG;
        finished = finished || !visit->failure;
        disk_failed = disk_failed || (visit->failure && visit->error.status == EX_IOERR);
    }
    return disk_failed ? EX_IOERR : finished ? EX_OK : status;
}

/* Reports a failure of the run as a whole, unless one of its kind has been. */
static int fail(const struct pull *pull, int status, const struct error *error)
{
    if (status != error->status)
        log_failure(pull->log, error);
    return status == EX_NOPERM ? status : error->status;
}

static int pull_one_and_report(struct pull *pull)
{
    struct error error;
    bool done = article_pull(pull, pull->options.article, &error);
    progress_end(&pull->progress);
    int status = done ? EX_OK : log_failure(pull->log, &error);
    if (!private_open(pull, &error) || !review_run(pull->config, pull->log, &pull->replies, &error))
        status = fail(pull, status, &error);
    report_print(pull, 0);
    return status;
}

static int pull_and_report(struct pull *pull)
{
    struct error error;
    if (!spool_is_usable(pull, &error) ||
        !policy_load_choices(&pull->ingest.policy, pull->config->state_dir, &error) ||
        !unlock_node_key(pull, &error))
        return log_failure(pull->log, &error);
    if (pull->options.article)
        return pull_one_and_report(pull);
    if (!cursor_load(&pull->cursor, pull->config->state_dir, &error))
        log_notice(pull->log, "%s; listing the whole retention period again", error.text);
    bool visited = peers_visit(pull, &error);
    progress_end(&pull->progress);
    if (!visited && !pull->visit_count)
        return log_failure(pull->log, &error);

    int status = visited ? status_of(pull) : fail(pull, status_of(pull), &error);
    if (!pull->options.dry_run && !private_pull(pull, &error))
        status = fail(pull, status, &error);
    if (!pull->options.dry_run && !review_run(pull->config, pull->log, &pull->replies, &error))
        status = fail(pull, status, &error);
    uint64_t expired = 0;
    if (!pull->options.dry_run && !expire(pull, &expired, &error))
        status = fail(pull, status, &error);
    if (!pull->options.dry_run && !keep_last_pull(pull, &error))
        status = fail(pull, status, &error);
    if (!pull->options.dry_run && !files_pull(pull, &error))
        status = fail(pull, status, &error);
    report_print(pull, expired);
    return status;
}

static bool has_news(const struct pull *pull)
{
    bool any = pull->replies || pull->private.stored || pull->private.mail || pull->private.posts;
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct tally *tally = &pull->visits[i]->source->tally;
        any = any || tally->stored || tally->released;
    }
    return any;
}

/* The pull has done its work, so a failure here leaves its exit status alone. */
static void run_on_news(const struct pull *pull)
{
    if (!pull->config->on_news || pull->options.dry_run || !has_news(pull))
        return;
    struct error error;
    char *summary = report_json(pull);
    fflush(stdout);
    if (!on_news_run(pull->config->on_news, span_of(summary), &error))
        log_failure(pull->log, &error);
    free(summary);
}

int pull_run(const struct config *config, const struct log *log, const struct pull_options *options)
{
    struct error error;
    int lock = -1;
    if (!options->dry_run) {
        if (config_make_state_dir(config, &error))
            lock = lock_run(config->state_dir, "pull", &error);
        if (lock < 0)
            return log_failure(log, &error);
    }
    struct pull pull = {.config = config,
                        .log = log,
                        .options = *options,
                        .progress = {.log = log, .lock = PTHREAD_MUTEX_INITIALIZER},
                        .cursor_lock = PTHREAD_MUTEX_INITIALIZER};
    ingest_init(&pull.ingest, config);
    int status = pull_and_report(&pull);
    key_pair_wipe(&pull.node_key);
    /* A command that hangs must not keep later pulls out. */
    if (lock >= 0)
        close(lock);
    run_on_news(&pull);
    for (size_t i = 0; i < pull.visit_count; i++)
        visit_free(pull.visits[i]);
    free(pull.visits);
    peer_list_free(&pull.peers);
    free(pull.keep);
    cursor_free(&pull.cursor);
    ingest_free(&pull.ingest);
    return status;
}

#include "pull/pull.h"

#include "base/clock.h"
#include "base/lock.h"
#include "cursor/last_pull.h"
#include "identity/identity.h"
#include "ingest/expiry.h"
#include "outbox/restored.h"
#include "pull/article.h"
#include "pull/follows.h"
#include "pull/last_posts.h"
#include "pull/on_news.h"
#include "pull/past.h"
#include "pull/peers.h"
#include "pull/private.h"
#include "pull/report.h"
#include "pull/sent.h"
#include "pull/subscribed.h"
#include "pull/visit.h"
#include "pull/wanted.h"
#include "render/markdown.h"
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
        pull->visits[pull->visit_count++] = visit_new(
            pull, &peers[i], share, pull->options.public_half ? VISIT_PUBLIC : VISIT_GREETING);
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

bool pull_unlock_node_key(const struct config *config, struct key_pair *key, bool *found,
                          struct error *error)
{
    if (!config->peer_count) /* nodes from a list are never shown it */
        return true;
    struct identity identity = identity_of(config);
    enum identity_status status = identity_unlock(&identity, IDENTITY_NODE, key, error);
    identity_forget(&identity);
    *found = status == IDENTITY_FOUND;
    return status != IDENTITY_FAILED;
}

static bool get_node_key(struct pull *pull, struct error *error)
{
    const struct pull_series *series = pull->options.series;
    if (!series)
        return !pull->options.public_half ||
               pull_unlock_node_key(pull->config, &pull->node_key, &pull->has_node_key, error);
    pull->node_key = series->node_key;
    pull->has_node_key = series->has_node_key;
    return true;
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
    bool done = pull->options.wanted ? wanted_pull(pull, &error)
                                     : article_pull(pull, pull->options.article, &error);
    progress_end(&pull->progress);
    int status = done ? EX_OK : log_failure(pull->log, &error);
    if (!private_open(pull, &error) || !review_run(pull->config, pull->log, &pull->replies, &error))
        status = fail(pull, status, &error);
    report_print(pull, 0);
    return status;
}

static void load_cursor(struct pull *pull, const char *name)
{
    struct error doubt;
    cursor_free(&pull->cursor);
    free(pull->cursor_path);
    pull->cursor_path = mem_printf("%s/%s", pull->config->state_dir, name);
    if (!cursor_load(&pull->cursor, pull->cursor_path, &doubt))
        log_notice(pull->log, "%s; listing the whole retention period again", doubt.text);
}

/* A watch holds this lock only while it pulls.  So an ordinary pull waits for it, whereas it fails
 * at once beside another ordinary pull. */
static bool visit_publicly(struct pull *pull, struct error *error)
{
    bool writes = !pull->options.dry_run;
    int lock = writes ? lock_run_after(pull->config->state_dir, "cursor", error) : -1;
    if (writes && lock < 0)
        return false;
    load_cursor(pull, "cursor");
    bool visited = peers_visit(pull, error);
    progress_end(&pull->progress);
    struct error later;
    if (writes && pull->visit_count && !keep_last_pull(pull, visited ? error : &later))
        visited = false;
    if (lock >= 0)
        close(lock);
    return visited;
}

typedef bool pull_step(struct pull *pull, struct error *error);

static int take_step(struct pull *pull, pull_step *step, int status)
{
    struct error error;
    return step(pull, &error) ? status : fail(pull, status, &error);
}

static bool review(struct pull *pull, struct error *error)
{
    return review_sifted(&pull->sieve, pull->log, &pull->replies, error);
}

/* A leaf that was restored from a backup waits for a complete pull.  Only then does its spool have
 * all that the user has posted since. */
static bool note_if_complete(struct pull *pull, struct error *error)
{
    bool complete = false;
    for (size_t i = 0; i < pull->visit_count; i++)
        complete = complete || (!pull->visits[i]->failure && pull->visits[i]->clocks_agree);
    return !complete || pull->options.groups_given ||
           restored_note_pull(pull->config->state_dir, error);
}

static int pull_private_half(struct pull *pull, int status)
{
    load_cursor(pull, "cursor-private");
    status = take_step(pull, past_fetch, status);
    status = take_step(pull, subscribed_fetch, status);
    status = take_step(pull, follows_fetch, status);
    progress_end(&pull->progress);
    return take_step(pull, private_pull, status);
}

/* For a pull without the public half, which dials only if it has something to ask for. */
static bool pull_files(struct pull *pull, struct error *error)
{
    return (!pull->config->files || peers_reach(pull, error)) && files_pull(pull, error);
}

static int pull_and_report(struct pull *pull)
{
    const struct pull_options *options = &pull->options;
    struct error error;
    if (!spool_is_usable(pull, &error) ||
        !policy_load_choices(&pull->ingest.policy, pull->config->state_dir, &error) ||
        !get_node_key(pull, &error))
        return log_failure(pull->log, &error);
    if (options->sent_to)
        return sent_search(pull, options->sent_to, &error) ? EX_OK : log_failure(pull->log, &error);
    if (options->article || options->wanted)
        return pull_one_and_report(pull);
    bool begun = options->public_half ? visit_publicly(pull, &error) : peers_prepare(pull, &error);
    if (!begun && !pull->visit_count)
        return log_failure(pull->log, &error);
    int status = options->public_half ? status_of(pull) : EX_OK;
    if (!begun)
        status = fail(pull, status, &error);

    uint64_t expired = 0;
    if (!options->dry_run) {
        if (options->public_half) {
            status = take_step(pull, note_if_complete, status);
            status = take_step(pull, last_posts_note, status);
        }
        status = options->private_half ? pull_private_half(pull, status)
                                       : take_step(pull, private_open, status);
        status = take_step(pull, review, status);
        if (options->public_half && (!options->series || options->series->expires) &&
            !expire(pull, &expired, &error))
            status = fail(pull, status, &error);
        if (options->private_half)
            status = take_step(pull, wanted_pull, take_step(pull, pull_files, status));
    }
    report_print(pull, expired);
    return !options->public_half && pull->visit_count && !status ? status_of(pull) : status;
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

/* One for each half, so that the two timers never keep each other out.  -1 if it is not held. */
struct half_locks {
    int public_half, private_half;
};

static void unlock_halves(struct half_locks locks)
{
    if (locks.public_half >= 0)
        close(locks.public_half);
    if (locks.private_half >= 0)
        close(locks.private_half);
}

static bool lock_halves(const struct config *config, const struct pull_options *options,
                        struct half_locks *locks, struct error *error)
{
    if (options->dry_run)
        return true;
    if (!config_make_state_dir(config, error))
        return false;
    if (options->public_half && !options->series &&
        (locks->public_half = lock_run(config->state_dir, "pull", error)) < 0)
        return false;
    return !options->private_half ||
           (locks->private_half = lock_run(config->state_dir, "pull-private", error)) >= 0;
}

static void pass_on_peers(const struct pull *pull, struct peer_list *peers)
{
    peer_list_free(peers);
    for (int failed = 0; failed <= 1; failed++)
        for (size_t i = 0; i < pull->visit_count; i++)
            if (failed == (pull->visits[i]->failure != PEER_NO_FAILURE))
                peer_list_add(peers, &pull->visits[i]->node);
}

void pull_init(struct pull *pull, const struct config *config, const struct log *log,
               const struct pull_options *options)
{
    *pull = (struct pull){.config = config,
                          .log = log,
                          .options = *options,
                          .progress = {.log = log, .lock = PTHREAD_MUTEX_INITIALIZER},
                          .cursor_lock = PTHREAD_MUTEX_INITIALIZER};
    ingest_init(&pull->ingest, config);
    pull->sieve.config = config;
    pull->ingest.observer = sieve_note;
    pull->ingest.observer_context = &pull->sieve;
    pull->ingest.add_outline = markdown_add_outline;
}

void pull_free(struct pull *pull)
{
    key_pair_wipe(&pull->node_key);
    for (size_t i = 0; i < pull->visit_count; i++)
        visit_free(pull->visits[i]);
    free(pull->visits);
    peer_list_free(&pull->peers);
    free(pull->keep);
    cursor_free(&pull->cursor);
    free(pull->cursor_path);
    sieve_free(&pull->sieve);
    ingest_free(&pull->ingest);
}

int pull_run(const struct config *config, const struct log *log, const struct pull_options *options)
{
    struct error error;
    struct half_locks locks = {-1, -1};
    if (!lock_halves(config, options, &locks, &error)) {
        unlock_halves(locks);
        return log_failure(log, &error);
    }
    struct pull pull;
    pull_init(&pull, config, log, options);
    int status = pull_and_report(&pull);
    key_pair_wipe(&pull.node_key);
    /* A command that hangs must not keep later pulls out. */
    unlock_halves(locks);
    run_on_news(&pull);
    if (options->series && !options->series->only)
        pass_on_peers(&pull, &options->series->peers);
    pull_free(&pull);
    return status;
}

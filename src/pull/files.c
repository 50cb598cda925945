#include "pull/files.h"

#include "article/attachment.h"
#include "base/clock.h"
#include "base/plural.h"
#include "nntp/wildmat.h"
#include "pull/letter_files.h"
#include "pull/visit.h"
#include "spool/aside.h"

/* A blob that no peer has is asked for in this many pulls running.  Then the wait starts at an hour
 * and doubles, since a node that has lacked it for long will hardly get it. */
enum { EAGER_TRIES = 3, MOST_DOUBLINGS = 12 };
enum { ROW_OCTETS = 400, ROWS_PER_SESSION = 4096 };

/* The uses that are due, with those of one blob together. */
struct file_plan {
    const struct pull *pull;
    struct spool *spool;
    enum store_part part;
    struct map groups; /* by index: the IDs of those that "files" matches */
    int64_t now;
    struct wanted_blob *due;
    size_t count;
};

static void find_groups(struct file_plan *plan)
{
    for (struct group *group = groups_next(plan->spool, ""); group;
         group = groups_next(plan->spool, group->id.text))
        if (!group->removed &&
            wildmat_match(span_of(plan->pull->config->files), span_of(group->id.text)))
            *map_slot(&plan->groups, span_make(&group->index, sizeof group->index)) =
                span_dup(span_of(group->id.text));
}

static int64_t wait_after(uint8_t tries)
{
    return tries < EAGER_TRIES ? 0 : HOUR << (tries - EAGER_TRIES);
}

/* A time further off than the wait was set by a clock that was fast. */
bool files_is_due(const struct file_use *use, int64_t now)
{
    return use->next_try != FILE_USE_SETTLED &&
           (use->next_try <= now || use->tries > EAGER_TRIES + MOST_DOUBLINGS ||
            use->next_try > now + wait_after(use->tries));
}

static bool add_if_due(void *context, const struct file_use *use)
{
    struct file_plan *plan = context;
    const struct pull_options *options = &plan->pull->options;
    const char *group = map_get(&plan->groups, span_make(&use->group, sizeof use->group));
    if (!files_is_due(use, plan->now) && !options->full && !options->retry_refused)
        return true;
    /* Asking for the file of a post that no peer has listed yet would say that it is ours. */
    if (group && !aside_is_marked(plan->spool, &use->article)) {
        plan->due = mem_grow(plan->due, plan->count, sizeof *plan->due);
        plan->due[plan->count++] =
            (struct wanted_blob){*use, .group = group,
                                 .subscribed = choices_get(&plan->pull->ingest.policy.choices,
                                                           CHOICE_SUBSCRIBED, group)};
    }
    return true;
}

static bool read_plan(struct file_plan *plan, struct error *error)
{
    plan->spool = spool_open_to_read(plan->pull->config->state_dir, error);
    if (!plan->spool)
        return false;
    find_groups(plan);
    file_uses_walk(plan->spool, NULL, add_if_due, plan);
    return spool_close(plan->spool, error);
}

static int newest_first(const void *a, const void *b)
{
    const struct file_use *first = a, *second = b;
    return (first->date < second->date) - (first->date > second->date);
}

static struct span blob_key(struct buf *key, const struct blob *blob)
{
    buf_truncate(key, 0);
    buf_add_text(key, blob->id.text);
    buf_add(key, span_make(&blob->size, sizeof blob->size));
    return buf_span(key);
}

/* Wants each blob that is not held once, the newest as far as the budget goes.  They are fetched
 * oldest first, which is then the order in which they make way.  chosen gets each blob's entry. */
static void choose(struct file_plan *plan, struct download *download, struct map *chosen,
                   struct file_tally *tally)
{
    const char *state_dir = plan->pull->config->state_dir;
    uint64_t room =
        (plan->part == STORE_PRIVATE ? budget_room_for_letters : budget_room)(download->budget);
    struct wanted_blob *end = download->wanted + plan->count;
    struct buf key = {0};
    qsort(plan->due, plan->count, sizeof *plan->due, newest_first);
    for (const struct wanted_blob *due = plan->due; due < plan->due + plan->count; due++) {
        const struct blob *blob = &due->use.blob;
        bool held = store_has_in(state_dir, plan->part, &blob->id);
        if (map_get(chosen, blob_key(&key, blob)))
            continue;
        if (store_cost(blob->size) > room) {
            tally->no_room += !held;
            continue;
        }
        room -= store_cost(blob->size);
        if (held) {
            budget_spare(download->budget, &blob->id);
        } else {
            struct wanted_blob *place = end - ++download->count;
            *place = *due;
            *map_slot(chosen, buf_span(&key)) = place;
        }
    }
    download->wanted = end - download->count;
    buf_free(&key);
}

/* False if there is nothing new to remember. */
static bool set_next_try(struct file_use *use, const struct wanted_blob *outcome, int64_t now)
{
    if (!outcome || download_is_settled(outcome)) {
        use->next_try = FILE_USE_SETTLED;
        return true;
    }
    if (!outcome->asked)
        return false;
    if (use->tries < EAGER_TRIES + MOST_DOUBLINGS)
        use->tries++;
    use->next_try = use->tries < EAGER_TRIES ? 0 : now + wait_after(use->tries);
    return true;
}

static bool remember(struct file_plan *plan, const struct map *chosen, struct error *error)
{
    struct buf key = {0};
    size_t changed = 0;
    for (struct wanted_blob *due = plan->due; due < plan->due + plan->count; due++) {
        const struct wanted_blob *outcome = map_get(chosen, blob_key(&key, &due->use.blob));
        /* A letter's file for which there was no room stays due. */
        if ((outcome || plan->part != STORE_PRIVATE) && set_next_try(&due->use, outcome, plan->now))
            plan->due[changed++] = *due;
    }
    buf_free(&key);
    while (changed) {
        size_t rows = changed < ROWS_PER_SESSION ? changed : ROWS_PER_SESSION;
        struct spool *spool =
            spool_open_to_write(plan->pull->config->state_dir, rows * ROW_OCTETS, error);
        while (spool && rows--)
            file_uses_update(spool, &plan->due[--changed].use);
        if (!spool || !spool_close(spool, error))
            return false;
    }
    return true;
}

static void count(struct file_tally *tally, const struct download *download)
{
    for (size_t i = 0; i < download->count; i++) {
        const struct wanted_blob *wanted = &download->wanted[i];
        bool came = wanted->asked && wanted->answer == BLOB_CAME;
        tally->fetched += came;
        tally->octets += came ? wanted->use.blob.size : 0;
        tally->missing += !came;
    }
}

/* Frees the plan's list. */
static bool fetch_planned(struct pull *pull, struct file_plan *plan, struct download download,
                          struct error *error)
{
    bool done = true;
    if (plan->count) {
        struct map chosen = {0};
        struct wanted_blob *wanted = download.wanted = mem_alloc(plan->count, sizeof *wanted);
        choose(plan, &download, &chosen, &pull->files);
        done = download_run(&download, error) && remember(plan, &chosen, error);
        count(&pull->files, &download);
        map_free(&chosen, NULL);
        free(wanted);
    }
    free(plan->due);
    return done;
}

static bool fetch_public(struct pull *pull, struct download download, struct error *error)
{
    struct file_plan plan = {pull, .part = STORE_FETCHED, .now = clock_now()};
    bool read = read_plan(&plan, error);
    plan.count = read ? plan.count : 0;
    bool done = fetch_planned(pull, &plan, download, error) && read;
    map_free(&plan.groups, free);
    return done;
}

static bool fetch_for_mail(struct pull *pull, struct download download, struct error *error)
{
    struct file_plan plan = {pull, .part = STORE_PRIVATE, .now = clock_now()};
    struct letter_files letters;
    bool chosen = letter_files_choose(pull, &pull->private.owner, &letters, error);
    plan.due = mem_alloc(letters.count, sizeof *plan.due);
    for (; chosen && plan.count < letters.count; plan.count++)
        plan.due[plan.count].use = letters.due[plan.count];
    free(letters.due);
    download.part = STORE_PRIVATE;
    return fetch_planned(pull, &plan, download, error) && chosen;
}

static void explain(const struct pull *pull, bool any_reached, bool any_carries)
{
    const struct file_tally *tally = &pull->files;
    if (tally->missing && any_reached && !any_carries)
        log_notice(pull->log, "%s not fetched, since no peer carries files; add one that does",
                   plural(tally->missing, "file").text);
    if (tally->no_room)
        log_notice(pull->log,
                   "%s not fetched, for want of room; raise file_budget or free some of the disk, "
                   "and pull with --full",
                   plural(tally->no_room, "file").text);
}

bool files_pull(struct pull *pull, struct error *error)
{
    struct budget budget;
    struct download download = {pull->log, &budget, STORE_FETCHED,
                                .peers =
                                    mem_alloc(pull->visit_count, sizeof(struct config_peer *))};
    bool any_reached = false;
    for (size_t i = 0; i < pull->visit_count; i++) {
        const struct visit *visit = pull->visits[i];
        any_reached = any_reached || !visit->failure;
        if (!visit->failure && visit->peer.offer.max_blob)
            download.peers[download.peer_count++] = &visit->node;
    }
    bool done =
        budget_open(&budget, pull->config, error) &&
        (!any_reached || ((!pull->private.wants_mail || fetch_for_mail(pull, download, error)) &&
                          (!pull->config->files || fetch_public(pull, download, error))));
    if (done)
        explain(pull, any_reached, download.peer_count);
    budget_close(&budget);
    free(download.peers);
    return done;
}

static bool require_came(const struct download *download, const struct wanted_blob *wanted,
                         struct error *error)
{
    if (wanted->asked && wanted->answer == BLOB_CAME)
        return true;
    if (wanted->asked && wanted->answer == BLOB_MISSTATED)
        return error_set(error, EX_DATAERR, "the article gives a wrong length for it");
    if (wanted->asked && wanted->answer == BLOB_SPOILED)
        return error_set(error, EX_PROTOCOL, "no peer sent the right octets");
    if (wanted->asked && wanted->answer == BLOB_LATER)
        return error_set(error, EX_TEMPFAIL, "a peer is still fetching it; try again shortly");
    if (download->unreached || (wanted->asked && wanted->answer == BLOB_NO_ANSWER))
        return error_set(error, EX_TEMPFAIL, "a peer that may have it failed; try again later");
    return error_set(error, EX_UNAVAILABLE,
                     wanted->asked ? "no peer has it; nodes keep files for a limited time"
                                   : "no peer carries files; add one that does");
}

static bool want_missing(struct download *download, const struct article *article,
                         struct error *error)
{
    struct attachments found;
    struct buf octets = {0};
    uint64_t cost = 0;
    if (!attachment_parse_blobs(article->blobs, &found))
        found.blob_count = 0;
    for (const struct blob *blob = found.blobs; blob < found.blobs + found.blob_count; blob++) {
        struct error unreported;
        if (store_read(download->budget->config->state_dir, &blob->id, &octets, &unreported) ==
            STORE_READ) {
            budget_spare(download->budget, &blob->id);
            continue;
        }
        download->wanted[download->count++] =
            (struct wanted_blob){.use = {*blob, .article = article->id}};
        cost += store_cost(blob->size);
    }
    buf_free(&octets);
    bool is_letter = span_starts(article->encrypted, "sealedbox");
    return cost <= (is_letter ? budget_room_for_letters : budget_room)(download->budget) ||
           error_set(error, EX_CONFIG,
                     "there is no room for it; raise file_budget, or free some of the disk");
}

bool files_pull_article(struct pull *pull, const struct article *article, struct error *error)
{
    struct budget budget;
    struct wanted_blob wanted[ATTACHMENT_MAX];
    struct download download = {
        pull->log, &budget, article->encrypted.len ? STORE_PRIVATE : STORE_FETCHED,
        mem_alloc(pull->peers.count, sizeof(struct config_peer *)), .wanted = wanted};
    for (size_t i = 0; i < pull->peers.count; i++)
        download.peers[download.peer_count++] = &pull->peers.items[i];
    bool done = budget_open(&budget, pull->config, error) &&
                want_missing(&download, article, error) && download_run(&download, error);
    count(&pull->files, &download);
    for (size_t i = 0; done && i < download.count; i++)
        done = require_came(&download, &wanted[i], error);
    budget_close(&budget);
    free(download.peers);
    return done || error_wrap(error, "cannot fetch a file of %s", msgid_format(&article->id).text);
}

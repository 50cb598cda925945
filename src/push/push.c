/* A run is in one of three states.  It is idle until the first draft needs it: no peer is chosen
 * and no key unlocked.  Once started, it gives each draft to push/deliver.c, and by the result
 * removes it, leaves it waiting or sets it aside.  After a failure of the disk, the key or the peer
 * it is stopped: each draft that is left only gets that cause as its note. */
#include "push/push.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/map.h"
#include "draft/due.h"
#include "draft/sealing.h"
#include "files/budget.h"
#include "identity/identity.h"
#include "identity/name.h"
#include "outbox/notices.h"
#include "peer/nodes.h"
#include "push/delay.h"
#include "push/fallback.h"
#include "push/report.h"
#include "push/resending.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { PAUSE_MILLISECONDS = 500 };

struct push {
    const struct config *config;
    struct sender sender;
    struct peer_list peers, fallbacks;
    struct key_pair node_key;
    struct report report;
    struct map held_up; /* by Group ID: why later drafts for that group wait */
    struct delay delay;
    struct resending resending;
    struct map tried; /* the numbers of the drafts that this run has handled */
    bool started;
    bool locked;       /* the stop is for want of the right passphrase */
    struct error stop; /* once set, the drafts that are left wait for this reason */
};

static bool choose_peer(struct push *push, bool save, struct error *error)
{
    const struct config *config = push->config;
    struct peer_list *peers = &push->peers;
    if (!nodes_peers(config, push->sender.log, save, peers, error))
        return false;
    if (!peers->count)
        return error_set(error, EX_TEMPFAIL, "there is no peer to send to");
    const struct config_peer *node = peers->items;
    for (size_t i = 1; i < peers->count; i++)
        if (peers->items[i].push > node->push)
            node = &peers->items[i];
    if (node->push == CONFIG_PUSH_NO)
        return error_set(error, EX_CONFIG, "there is no peer to send to: each in %s has push = no",
                         config->path);
    push->sender.upstream.node = node;
    push->report.peer = node->name;
    return true;
}

static bool unlock_keys(struct push *push, struct error *error)
{
    struct identity identity = identity_of(push->config);
    bool unlocked =
        identity_unlock(&identity, IDENTITY_AUTHOR, &push->sender.author, error) == IDENTITY_FOUND;
    if (unlocked && !push->sender.upstream.node->listed) {
        enum identity_status status =
            identity_unlock(&identity, IDENTITY_NODE, &push->node_key, error);
        push->sender.upstream.node_key = status == IDENTITY_FOUND ? &push->node_key : NULL;
        unlocked = status != IDENTITY_FAILED;
    }
    push->locked = !unlocked && identity.lacks_passphrase;
    identity_forget(&identity);
    return unlocked;
}

static bool load_name(struct sender *sender, struct error *error)
{
    if (!name_load(sender->config, &sender->author.public, &sender->name, error))
        return false;
    if (!sender->name.len)
        buf_add_text(&sender->name, NAME_NONE);
    return true;
}

/* Of the nodes chosen from a list any will do, whereas a configured peer is the user's choice. */
static bool reach_peer(struct push *push, struct error *error)
{
    struct upstream *upstream = &push->sender.upstream;
    const struct config_peer *last = &push->peers.items[push->peers.count - 1];
    while (upstream->node->listed && !upstream_dial(upstream, error)) {
        if (upstream->node == last)
            return false;
        log_notice(push->sender.log, "%s", error->text);
        *upstream = (struct upstream){.node = upstream->node + 1};
        push->report.peer = upstream->node->name;
    }
    return true;
}

static bool start(struct push *push, struct error *error)
{
    if (!push->started)
        push->started = choose_peer(push, true, error) && unlock_keys(push, error) &&
                        load_name(&push->sender, error) && reach_peer(push, error);
    return push->started;
}

static void stop(struct push *push, const struct error *error)
{
    report_failure(&push->report, error);
    push->stop = *error;
}

/* For a draft that cannot be tried.  Nothing is written to a disk that has failed. */
static bool leave_waiting(struct push *push, struct job *job, bool changed, struct error *error)
{
    changed |= !span_is(buf_span(&job->queued.note), push->stop.text) ||
               job->queued.locked != push->locked;
    queued_note(&job->queued, span_of(push->stop.text));
    job->queued.locked = push->locked;
    report_count(&push->report, job->item->number, &job->queued, OUTCOME_WAITING);
    return !changed || push->stop.status == EX_IOERR ||
           outbox_save(push->config->state_dir, job->item, &job->queued, error);
}

static enum send_result deliver_in_order(struct push *push, struct job *job, struct error *error)
{
    struct span group = queued_header(&job->queued, "Newsgroups");
    const char *cause = map_get(&push->held_up, group);
    if (cause)
        return SEND_WAITING(error, "%s", cause);
    enum send_result result = resending_check(&push->resending, job->item->number, error);
    if (result == SEND_NEEDLESS) {
        log_notice(push->sender.log,
                   "draft %" PRIu32 " comes from a backup, and has been sent since",
                   job->item->number);
        return SEND_OK;
    }
    if (result == SEND_OK)
        result = fallback_deliver(job, &push->fallbacks, error);
    if (result == SEND_WAIT && job->kind && job->kind->holds_up)
        *map_slot(&push->held_up, group) =
            mem_printf("it goes after draft %" PRIu32 ", which waits", job->item->number);
    return result;
}

static bool send_draft(struct push *push, struct job *job, struct error *error)
{
    const char *state_dir = push->config->state_dir;
    struct error cause;
    if (!push->stop.status && !start(push, &cause))
        stop(push, &cause);
    if (push->stop.status)
        return leave_waiting(push, job, false, error);
    enum send_result result = deliver_in_order(push, job, &cause);
    push->report.peer = push->sender.upstream.node->name;
    if (result == SEND_OK && job->kind && job->kind->is_upkeep && !job->queued.article.len)
        return outbox_remove(state_dir, job->item, error);
    if (result == SEND_OK) {
        report_draft(&push->report, job->item->number, &job->queued,
                     job->submitted ? OUTCOME_SUBMITTED : OUTCOME_SENT);
        if (job->files_lost)
            report_lost_files(&push->report, job->item->number, job->files_lost);
        return (!job->submitted ||
                notices_tell(state_dir, notices_of_submission(&job->queued), error)) &&
               outbox_remove(state_dir, job->item, error);
    }
    if (result == SEND_STOP) {
        stop(push, &cause);
        bool left = leave_waiting(push, job, true, error);
        /* Public drafts may still go. */
        if (push->sender.upstream.wants_node_key)
            push->stop = (struct error){0};
        push->sender.upstream.wants_node_key = false;
        return left;
    }
    bool refused = result == SEND_REFUSE;
    queued_note(&job->queued, span_of(cause.text));
    report_draft(&push->report, job->item->number, &job->queued,
                 refused ? OUTCOME_REFUSED : OUTCOME_WAITING);
    if (refused && job->queued.sealed.len &&
        !sealing_tell_refusal(state_dir, &push->sender.author, job->item->number, &job->queued,
                              error))
        return false;
    return refused ? outbox_refuse(state_dir, job->item, &job->queued, error)
                   : outbox_save(state_dir, job->item, &job->queued, error);
}

static bool handle(struct push *push, struct outbox_item *item, struct error *error)
{
    const char *state_dir = push->config->state_dir;
    if (item->place == OUTBOX_NEW && !outbox_take(state_dir, item, error))
        return errno == ENOENT;
    map_add(&push->tried, span_make(&item->number, sizeof item->number));
    struct job job = {.sender = &push->sender, .item = item};
    bool handled = true;
    /* A damaged draft holds up only the kinds that ask about it. */
    enum file_status status = outbox_load(state_dir, item, &job.queued, error);
    if (status != FILE_READ) {
        report_failure(&push->report, error);
        if (status != FILE_MISSING)
            push->sender.unreadable_draft = item->number;
    } else if (outbox_is_held(state_dir, item)) {
        queued_note(&job.queued, SPAN("it is open in an editor"));
        report_draft(&push->report, item->number, &job.queued, OUTCOME_WAITING);
    } else {
        handled = send_draft(push, &job, error);
    }
    queued_free(&job.queued);
    return handled;
}

static bool is_untried(const struct push *push, const struct outbox_item *item)
{
    return item->place == OUTBOX_NEW ||
           (item->place == OUTBOX_WAITING &&
            !map_get(&push->tried, span_make(&item->number, sizeof item->number)));
}

/* Hands over each untried draft that is old enough, under the run lock. */
static bool handle_due(struct push *push, struct error *error)
{
    struct outbox_list list;
    bool done = outbox_list(push->config->state_dir, &list, error);
    for (size_t i = 0; done && i < list.count; i++)
        if (is_untried(push, &list.items[i]) && delay_is_over(&push->delay, &list.items[i]))
            done = handle(push, &list.items[i], error);
    outbox_list_free(&list);
    upstream_hang_up(&push->sender.upstream);
    return done;
}

/* Whether any untried draft may go now, and whether any is still held back. */
static bool survey(struct push *push, bool *any_due, bool *any_young, struct error *error)
{
    struct outbox_list list;
    bool listed = outbox_list(push->config->state_dir, &list, error);
    *any_due = *any_young = false;
    for (size_t i = 0; listed && i < list.count; i++)
        if (is_untried(push, &list.items[i]))
            *(delay_is_over(&push->delay, &list.items[i]) ? any_due : any_young) = true;
    outbox_list_free(&list);
    return listed;
}

/* With --min-age the lock is waited for, since "queue edit" has it as it makes a draft new. */
static int take_run_lock(const struct push *push, struct error *error)
{
    int64_t deadline = clock_ticks() + 1000 * push->delay.seconds;
    int lock;
    while ((lock = lock_run(push->config->state_dir, "push", error)) < 0 &&
           error->status == EX_TEMPFAIL && clock_ticks() < deadline)
        clock_sleep(PAUSE_MILLISECONDS);
    return lock;
}

static bool send_due(struct push *push, struct error *error)
{
    int lock = take_run_lock(push, error);
    if (lock < 0)
        return false;
    bool done = resending_review(&push->resending, push->config, error) &&
                handle_due(push, error) && resending_review(&push->resending, push->config, error);
    close(lock);
    /* A cancel takes its post's files with it. */
    return done && (!push->started || push->stop.status || budget_sweep(push->config, error));
}

/* A draft that is queued during this run starts no other, since the unit is active already.  So we
 * list the outbox again until nothing is new, and do nothing slow after the last listing. */
static bool send_all(struct push *push, struct error *error)
{
    bool done = true;
    for (bool any_due = true, any_young = false; done && (any_due || any_young);) {
        done = survey(push, &any_due, &any_young, error);
        if (done && any_due) {
            done = send_due(push, error);
        } else if (done && any_young) {
            clock_sleep(PAUSE_MILLISECONDS);
            /* A peer that was away may be back by the time that the next draft is due. */
            if (push->started && push->stop.status == EX_TEMPFAIL)
                push->stop = (struct error){0};
        }
    }
    size_t left = push->report.counts[OUTCOME_WAITING];
    if (push->stop.status && left)
        log_notice(push->sender.log, "%zu %s for the next run", left,
                   left == 1 ? "draft waits" : "drafts wait");
    return done;
}

static bool rehearse(struct push *push, const struct outbox_list *list, struct error *error)
{
    bool done = choose_peer(push, false, error);
    for (size_t i = 0; done && i < list->count; i++) {
        const struct outbox_item *item = &list->items[i];
        if (item->place == OUTBOX_REFUSED)
            continue;
        struct queued queued;
        enum file_status status = outbox_load(push->config->state_dir, item, &queued, error);
        if (status == FILE_READ)
            report_rehearsal(&push->report, item->number, &queued);
        done = status == FILE_READ || status == FILE_MISSING;
        queued_free(&queued);
    }
    return done;
}

int push_run(const struct config *config, const struct log *log, struct push_options options)
{
    struct push push = {config, .sender = {.config = config, .log = log},
                        .report = {.log = log, .json = options.json},
                        .delay = {config->state_dir, options.min_age}};
    struct outbox_list list;
    struct error error;
    /* A renewal that fails holds up no draft. */
    if (!options.dry_run && !due_queue(config, &error))
        report_failure(&push.report, &error);
    bool done = outbox_list(config->state_dir, &list, &error);
    if (done && !list.waiting)
        log_detail(log, "no draft waits");
    else if (done)
        done = options.dry_run ? rehearse(&push, &list, &error) : send_all(&push, &error);
    if (!done)
        report_failure(&push.report, &error);
    outbox_list_free(&list);
    key_pair_wipe(&push.sender.author);
    key_pair_wipe(&push.node_key);
    buf_free(&push.sender.name);
    int status = report_finish(&push.report);
    map_free(&push.held_up, free);
    map_free(&push.tried, NULL);
    delay_free(&push.delay);
    resending_free(&push.resending);
    peer_list_free(&push.peers);
    peer_list_free(&push.fallbacks);
    return status;
}

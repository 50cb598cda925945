#include "push/push.h"

#include "base/lock.h"
#include "identity/identity.h"
#include "peer/nodes.h"
#include "push/deliver.h"
#include "push/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct push {
    struct config *config;
    struct sender sender;
    struct key_pair node_key;
    struct report report;
    bool started;
    struct error stop; /* once set, the drafts that are left wait for this reason */
};

static bool choose_peer(struct push *push, bool save, struct error *error)
{
    struct config *config = push->config;
    if (!nodes_supply_peers(config, push->sender.log, save, error))
        return false;
    if (!config->peer_count)
        return error_set(error, EX_TEMPFAIL, "there is no peer to send to");
    const struct config_peer *node = config->peers;
    for (size_t i = 1; i < config->peer_count; i++)
        if (config->peers[i].push > node->push)
            node = &config->peers[i];
    if (node->push == CONFIG_PUSH_NO)
        return error_set(error, EX_CONFIG, "there is no peer to send to: each in %s has push = no",
                         config->path);
    push->sender.courier.node = node;
    push->report.peer = node->name;
    return true;
}

static bool unlock_keys(struct push *push, struct error *error)
{
    const struct config *config = push->config;
    struct identity identity = {.state_dir = config->state_dir,
                                .source = {config->passphrase_file, config->passphrase_command}};
    bool unlocked =
        identity_unlock(&identity, IDENTITY_AUTHOR, &push->sender.author, error) == IDENTITY_FOUND;
    if (unlocked && !push->sender.courier.node->listed) {
        enum identity_status status =
            identity_unlock(&identity, IDENTITY_NODE, &push->node_key, error);
        push->sender.courier.node_key = status == IDENTITY_FOUND ? &push->node_key : NULL;
        unlocked = status != IDENTITY_FAILED;
    }
    identity_forget(&identity);
    return unlocked;
}

/* Of the nodes chosen from a list any will do, whereas a configured peer is the user's choice. */
static bool reach_peer(struct push *push, struct error *error)
{
    struct courier *courier = &push->sender.courier;
    const struct config_peer *last = &push->config->peers[push->config->peer_count - 1];
    while (courier->node->listed && !courier_dial(courier, error)) {
        if (courier->node == last)
            return false;
        log_notice(push->sender.log, "%s", error->text);
        *courier = (struct courier){.node = courier->node + 1};
        push->report.peer = courier->node->name;
    }
    return true;
}

static bool start(struct push *push, struct error *error)
{
    if (!push->started)
        push->started =
            choose_peer(push, true, error) && unlock_keys(push, error) && reach_peer(push, error);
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
    changed |= !span_is(buf_span(&job->letter.note), push->stop.text);
    letter_note(&job->letter, span_of(push->stop.text));
    report_count(&push->report, job->item->number, &job->letter, OUTCOME_WAITING);
    return !changed || push->stop.status == EX_IOERR ||
           outbox_save(push->config->state_dir, job->item, &job->letter, error);
}

static bool send_draft(struct push *push, struct job *job, struct error *error)
{
    const char *state_dir = push->config->state_dir;
    struct error cause;
    if (!push->stop.status && !start(push, &cause))
        stop(push, &cause);
    if (push->stop.status)
        return leave_waiting(push, job, false, error);
    if (deliver_draft(job, &cause)) {
        report_draft(&push->report, job->item->number, &job->letter,
                     job->submitted ? OUTCOME_SUBMITTED : OUTCOME_SENT);
        return outbox_remove(state_dir, job->item, error);
    }
    bool refused = cause.status == EX_DATAERR;
    if (push->sender.courier.broken || (!refused && cause.status != EX_TEMPFAIL)) {
        stop(push, &cause);
        return leave_waiting(push, job, true, error);
    }
    letter_note(&job->letter, span_of(cause.text));
    report_draft(&push->report, job->item->number, &job->letter,
                 refused ? OUTCOME_REFUSED : OUTCOME_WAITING);
    return refused ? outbox_refuse(state_dir, job->item, &job->letter, error)
                   : outbox_save(state_dir, job->item, &job->letter, error);
}

static bool handle(struct push *push, struct outbox_item *item, struct error *error)
{
    const char *state_dir = push->config->state_dir;
    if (item->place == OUTBOX_NEW && !outbox_take(state_dir, item, error))
        return false;
    struct job job = {.sender = &push->sender, .item = item};
    bool handled = true;
    /* A damaged draft holds up no other. */
    if (outbox_load(state_dir, item, &job.letter, error) == FILE_READ)
        handled = send_draft(push, &job, error);
    else
        report_failure(&push->report, error);
    letter_free(&job.letter);
    return handled;
}

/* A draft that enters during the run may start no other, so the run goes on until none is new.
 * Nothing slow, such as hanging up, comes after the last look. */
static bool handle_all(struct push *push, struct error *error)
{
    bool done = true;
    for (bool first = true, any = true; done && any; first = false) {
        struct outbox_list list;
        done = outbox_list(push->config->state_dir, &list, error);
        any = false;
        for (size_t i = 0; done && i < list.count; i++) {
            enum outbox_place place = list.items[i].place;
            if (place == OUTBOX_NEW || (first && place == OUTBOX_WAITING)) {
                any = true;
                done = handle(push, &list.items[i], error);
            }
        }
        outbox_list_free(&list);
        courier_hang_up(&push->sender.courier);
    }
    return done;
}

static bool send_all(struct push *push, struct error *error)
{
    int lock = lock_run(push->config->state_dir, "push", error);
    if (lock < 0)
        return false;
    bool done = handle_all(push, error);
    close(lock);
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
        struct letter letter;
        enum file_status status = outbox_load(push->config->state_dir, item, &letter, error);
        if (status == FILE_READ)
            report_count(&push->report, item->number, &letter, OUTCOME_WAITING);
        if (status == FILE_READ && !push->report.json)
            printf("draft %" PRIu32 " would be sent to %s\n", item->number, push->report.peer);
        done = status == FILE_READ || status == FILE_MISSING;
        letter_free(&letter);
    }
    return done;
}

int push_run(struct config *config, const struct log *log, struct push_options options)
{
    struct push push = {config, .sender = {.config = config, .log = log},
                        .report = {.log = log, .json = options.json}};
    struct outbox_list list;
    struct error error;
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
    return report_finish(&push.report);
}

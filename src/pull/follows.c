#include "pull/follows.h"

#include "base/clock.h"
#include "peer/gap.h"
#include "pull/backlog.h"
#include "pull/feeds.h"
#include "pull/follow_plan.h"
#include "pull/newnews.h"
#include "pull/peers.h"
#include "pull/visit.h"
#include "timeline/gather.h"

static bool commit(struct visit *visit, struct batch *batch)
{
    struct error error;
    return !batch->count ||
           (ingest_examine(visit->source, batch, true, &error) &&
            commit_batch(visit->source, batch, visit_commit_mode(visit), &error)) ||
           visit_fail_here(visit, &error);
}

static bool was_asked_for(const struct candidate *candidate, const struct manifest_request *wanted)
{
    return verdict_ok(candidate->verdict) && candidate->article.kind == KIND_MANIFEST &&
           span_is(candidate->article.group, wanted->group.text);
}

static bool read_manifests(struct visit *visit, const struct manifest_request *wanted, size_t count,
                           struct batch *batch)
{
    size_t answers;
    if (!request_read_count(&visit->peer, count, &answers))
        return visit_fail(visit);
    struct buf raw = {0};
    enum request_answer answer = REQUEST_LACKING;
    bool is_complete = answers == count;
    for (size_t i = 0; i < answers && answer != REQUEST_FAILED; i++) {
        struct reply reply;
        answer = request_read(&visit->peer, "XUN-MANIFESTS", &raw, &reply);
        is_complete = is_complete && !(answer == REQUEST_WITHHELD && reply.code == 431);
        struct candidate *came =
            answer == REQUEST_CAME ? candidate_new(NULL, buf_span(&raw)) : NULL;
        if (came && was_asked_for(came, &wanted[i]) && batch->weight < INGEST_WEIGHT)
            batch_add(batch, came);
        else if (came)
            candidate_free(came);
    }
    buf_free(&raw);
    if (answer == REQUEST_FAILED)
        return visit_fail(visit);
    return commit(visit, batch) &&
           (is_complete || visit_leave_off(visit, "XUN-MANIFESTS: it asks us to come back later"));
}

static bool fetch_manifests(struct visit *visit, const struct follow_plan *plan)
{
    enum { MOST_AT_ONCE = 128 }; /* so that the answers fit in a batch */
    size_t most = visit->peer.offer.manifests > 0 ? (size_t)visit->peer.offer.manifests : 0;
    most = most < MOST_AT_ONCE ? most : MOST_AT_ONCE;
    bool sound = true;
    for (size_t done = 0, count; sound && most && done < plan->manifest_count; done += count) {
        struct batch batch = {0};
        count = plan->manifest_count - done < most ? plan->manifest_count - done : most;
        request_manifests(&visit->peer, plan->manifests + done, count);
        sound = read_manifests(visit, plan->manifests + done, count, &batch);
        batch_free(&batch);
    }
    return sound;
}

static bool list_pins(struct visit *visit, const struct follow_plan *plan, struct backlog *wanted)
{
    size_t feeds = 0;
    for (size_t i = 0; i < plan->pinning.count; i++) {
        char *feed = mem_printf("feed@%s", plan->pinning.items[i].text);
        feeds += feeds_ask(&visit->peer, feed);
        free(feed);
    }
    return newnews_read_feeds(visit, feeds, wanted) || visit_fail(visit);
}

static bool list(struct visit *visit, const void *context, struct backlog *wanted)
{
    const struct follow_plan *plan = context;
    struct error error;
    return fetch_manifests(visit, plan) && list_pins(visit, plan, wanted) &&
           visit_want(visit, &plan->targets, wanted) &&
           (backlog_close(wanted, &error) || visit_fail_here(visit, &error));
}

static bool ask(struct pull *pull, const struct visit *first, const struct follow_plan *plan,
                struct error *error)
{
    gap_leave(&first->node);
    struct visit *visit = visit_fetch_listed(pull, &first->node, VISIT_FOLLOWS, list, plan);
    bool is_ours = visit->failure && visit->error.status == EX_IOERR;
    bool answered = !visit->failure && !visit->limited;
    if (is_ours)
        *error = visit->error;
    else if (visit->failure)
        log_notice(pull->log, "%s: profiles and pins: %s", first->node.name, visit->error.text);
    visit_free(visit);
    return !is_ours && (!answered || follow_plan_record(plan, error));
}

/* With NULL for first, it only finds out whether anything is due from any peer. */
static bool plan_and_ask(struct pull *pull, const struct visit *first, bool *is_due,
                         struct error *error)
{
    static const struct carries everything = {0};
    struct follow_plan plan = {.config = pull->config,
                               .carries = first ? &first->carries : &everything,
                               .now = clock_now()};
    bool sound = follow_plan_make(&plan, error);
    *is_due = sound && !follow_plan_is_empty(&plan);
    if (sound && !*is_due)
        sound = follow_plan_record(&plan, error);
    else if (sound && first)
        sound = ask(pull, first, &plan, error);
    follow_plan_free(&plan);
    return sound;
}

bool follows_fetch(struct pull *pull, struct error *error)
{
    bool is_due = false;
    if (pull->options.groups_given)
        return true;
    if (!gather_timeline(pull->config, error) || !plan_and_ask(pull, NULL, &is_due, error))
        return false;
    if (!is_due)
        return true;
    bool sound = peers_reach(pull, error);
    for (size_t i = 0; sound && i < pull->visit_count; i++)
        sound = !visit_is_usable(pull->visits[i]) ||
                plan_and_ask(pull, pull->visits[i], &is_due, error);
    return sound;
}

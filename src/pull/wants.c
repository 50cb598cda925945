#include "pull/wants.h"

#include "base/clock.h"
#include "base/limits.h"
#include "pull/sift.h"
#include "spool/aside.h"
#include "spool/deferred.h"
#include "spool/futile.h"
#include "spool/known.h"
#include "spool/skips.h"

#include <string.h>

/* Nodes allow a reader 60 requests a minute. */
enum { EARLY_REQUESTS = 40, ALL_REQUESTS = 200, GROUPS_AT_ONCE = 512, PAUSE_TICKS = 60000 };

/* These bound memory.  What is past them is deferred, and asked for later. */
enum { MOST_FOR_OTHERS = 1024, ANSWERS_WEIGHT = 24 << 20 };

void wants_free(struct wants *wants)
{
    map_free(&wants->considered, NULL);
    map_free(&wants->asked, NULL);
    free(wants->waiting);
    free(wants->claimed);
}

static void enqueue(struct wants *wants, struct manifest_request want)
{
    wants->waiting = mem_grow(wants->waiting, wants->count, sizeof want);
    wants->waiting[wants->count++] = want;
}

static bool may_ask(const struct wants *wants, size_t requests)
{
    return !wants->declined && wants->visit->peer.offer.manifests > 0 && wants->requests < requests;
}

/* A guess is left to another peer that has claimed it. */
static void add(struct wants *wants, struct spool *spool, struct span group, bool is_guess)
{
    const struct visit *visit = wants->visit;
    if (!group_id_valid(group) || wants->asked.count >= LIMIT_MANIFESTS_ASKED ||
        !map_add(&wants->asked, group) || futile_is_site(spool, group))
        return;
    /* The user has just begun to keep it.  To ask would say so, and pull/past.h will bring it. */
    if ((visit->purpose == VISIT_PUBLIC || visit->purpose == VISIT_PAST) &&
        known_has(spool, group) && policy_stores(&visit->source->ingest->policy, spool, group))
        return;
    struct manifest_request want = {0};
    memcpy(want.group.text, group.data, group.len);
    want.has_last = futile_last_answer(spool, &visit->source->origin, group, &want.last) &&
                    sift_is_handled(spool, visit, &want.last);
    if (!is_guess || share_claim(wants->fetcher, group)) {
        enqueue(wants, want);
        return;
    }
    map_remove(&wants->asked, group);
    wants->claimed = mem_grow(wants->claimed, wants->claimed_count, sizeof want);
    wants->claimed[wants->claimed_count++] = want;
}

bool wants_await_others(struct wants *wants)
{
    for (; wants->claimed_count; wants->claimed_count--) {
        const struct manifest_request *want = &wants->claimed[wants->claimed_count - 1];
        enum share_claim state = share_check_claim(wants->fetcher, span_of(want->group.text));
        if (state == SHARE_CLAIM_OPEN)
            return true;
        if (state == SHARE_CLAIM_FAILED && map_add(&wants->asked, span_of(want->group.text)))
            enqueue(wants, *want);
    }
    return false;
}

/* One look through a batch for what it lacks. */
struct batch_check {
    struct wants *wants;
    struct spool *spool; /* opened only if a batch names something new */
    struct error *error;
    bool failed;
};

/* Wants the group's manifest, unless one is held and has a chain at least this long. */
static void consider(struct batch_check *check, struct span id, uint64_t iterations)
{
    if (check->failed || !group_id_valid(id) || !map_add(&check->wants->considered, id))
        return;
    if (!check->spool)
        check->spool =
            spool_open_to_read(check->wants->visit->source->ingest->state_dir, check->error);
    check->failed = !check->spool;
    if (check->failed)
        return;
    struct group *group = groups_find(check->spool, id);
    uint64_t held = 0;
    bool known = aside_manifest_known_publicly(check->spool, id, iterations ? &held : NULL);
    bool removed = (group && group->removed) || (!known && known_is_removed(check->spool, id));
    groups_trim(check->spool);
    if (known ? held < iterations : !removed)
        add(check->wants, check->spool, id, true);
}

static void consider_article(struct batch_check *check, const struct candidate *candidate)
{
    const struct article *article = &candidate->article;
    const struct policy *policy = &check->wants->visit->source->ingest->policy;
    struct chain_point point;
    if (!verdict_ok(candidate->verdict))
        return;
    consider(check, article->group, 0);
    if (!article->ripening.len)
        return;
    struct group_id ripe = group_id_make("ripe", &article->author);
    /* Where unripe keys are taken, a chain matters only if it lowers the postage. */
    if (!map_get(&check->wants->considered, span_of(ripe.text)) &&
        chain_parse_point(article->ripening, &point) &&
        chain_level(point.iterations) >= (policy->min_ripe == CHAIN_UNRIPE ? 1 : 0))
        consider(check, span_of(ripe.text), point.iterations);
}

bool wants_add_lacked(struct wants *wants, const struct batch *batch, struct error *error)
{
    struct batch_check check = {.wants = wants, .error = error};
    if (clock_ticks() - wants->asked_at >= PAUSE_TICKS)
        wants->requests = 0;
    if (!may_ask(wants, EARLY_REQUESTS))
        return true;
    if (wants->considered.count >= LIMIT_MANIFESTS_ASKED)
        map_free(&wants->considered, NULL);
    for (size_t i = 0; i < batch->count; i++) {
        const struct candidate *candidate = batch->items[i];
        if (verdict_ok(candidate->verdict) && candidate->article.kind == KIND_MANIFEST &&
            group_id_valid(candidate->article.group))
            map_add(&wants->considered, candidate->article.group);
    }
    for (size_t i = 0; i < batch->count; i++)
        consider_article(&check, batch->items[i]);
    return !check.failed && (!check.spool || spool_close(check.spool, error));
}

/* One look through what is deferred. */
struct deferred_check {
    struct wants *wants;
    struct spool *spool;
};

static bool lacks_manifest(const struct deferral *deferral)
{
    return (deferral->octets || deferral->shed_octets) &&
           (deferral->lack == LACK_MANIFEST || deferral->lack == LACK_CHAIN);
}

static bool want_for_own(void *context, const struct deferral *deferral)
{
    struct deferred_check *check = context;
    if (lacks_manifest(deferral) && deferral->origin.tag == check->wants->visit->source->origin.tag)
        add(check->wants, check->spool, span_of(deferral->lacked), false);
    return true;
}

static bool want_for_others(void *context, const struct deferral *deferral)
{
    struct deferred_check *check = context;
    struct wants *wants = check->wants;
    size_t before = wants->count;
    if (lacks_manifest(deferral) && wants->for_others < MOST_FOR_OTHERS &&
        !map_get(&wants->asked, span_of(deferral->lacked)) &&
        !aside_is_marked(check->spool, &deferral->id) &&
        !skips_find(check->spool, &deferral->id, NULL))
        add(wants, check->spool, span_of(deferral->lacked), false);
    wants->for_others += wants->count - before;
    return wants->for_others < MOST_FOR_OTHERS;
}

void wants_add_deferred(struct wants *wants, struct spool *spool)
{
    struct deferred_check check = {wants, spool};
    if (wants->count || !may_ask(wants, ALL_REQUESTS))
        return;
    deferred_walk(spool, NULL, want_for_own, &check);
    if (wants->visit->purpose == VISIT_PUBLIC)
        deferred_walk(spool, NULL, want_for_others, &check);
}

static size_t request_size(const struct wants *wants, size_t left)
{
    size_t most = (size_t)wants->visit->peer.offer.manifests;
    return left < most ? left : most;
}

bool wants_ask(struct wants *wants, bool last_round)
{
    size_t end = wants->count < GROUPS_AT_ONCE ? wants->count : GROUPS_AT_ONCE;
    for (; wants->sent < end && may_ask(wants, last_round ? ALL_REQUESTS : EARLY_REQUESTS);
         wants->requests++) {
        size_t count = request_size(wants, end - wants->sent);
        request_manifests(&wants->visit->peer, wants->waiting + wants->sent, count);
        wants->sent += count;
    }
    return wants->sent > 0;
}

static void take_manifest(struct wants *wants, struct span raw, struct batch *batch)
{
    struct candidate *manifest = candidate_new(NULL, raw);
    manifest->on_request = true;
    if (verdict_ok(manifest->verdict) && manifest->article.kind == KIND_MANIFEST &&
        map_get(&wants->asked, manifest->article.group))
        batch_add(batch, manifest);
    else
        candidate_free(manifest);
}

static bool read_request(struct wants *wants, size_t first, size_t count, struct batch *batch)
{
    struct peer *peer = &wants->visit->peer;
    struct buf raw = {0};
    struct reply reply;
    size_t answers;
    if (!request_read_count(peer, count, &answers))
        return false;
    wants->declined = wants->declined || !answers;
    for (size_t i = 0; i < answers && !peer->failure; i++) {
        enum request_answer answer = request_read(peer, "XUN-MANIFESTS", &raw, &reply);
        if (answer == REQUEST_CAME && batch->weight < ANSWERS_WEIGHT)
            take_manifest(wants, buf_span(&raw), batch);
        else if (answer == REQUEST_CAME || (answer == REQUEST_WITHHELD && reply.code == 431))
            enqueue(wants, wants->waiting[first + i]);
    }
    buf_free(&raw);
    return !peer->failure;
}

bool wants_read(struct wants *wants, struct batch *batch)
{
    size_t before = wants->count;
    for (size_t first = 0, count; first < wants->sent; first += count) {
        count = request_size(wants, wants->sent - first);
        if (!read_request(wants, first, count, batch)) {
            wants->count = before;
            return false;
        }
    }
    /* A peer that only ever says "ask again" would be asked for ever. */
    wants->declined = wants->declined || wants->count - before == wants->sent;
    wants->asked_at = clock_ticks();
    wants->count -= wants->sent;
    memmove(wants->waiting, wants->waiting + wants->sent, wants->count * sizeof *wants->waiting);
    wants->sent = 0;
    return true;
}

void wants_drop(struct wants *wants)
{
    while (wants->count)
        map_remove(&wants->asked, span_of(wants->waiting[--wants->count].group.text));
    wants->sent = 0;
}

void wants_rewind(struct wants *wants)
{
    wants->sent = 0;
}

bool wants_pending(const struct wants *wants)
{
    return wants->count && may_ask(wants, ALL_REQUESTS);
}

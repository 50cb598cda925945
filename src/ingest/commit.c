/* Each article of a batch ends in one of these states:
 *
 *   stored      it passed, and has taken effect
 *   refused     the reason is recorded, so that the source is not asked for it again
 *   deferred    it lacks something, and waits in the spool.  When that comes it is woken: judged
 *               again, ahead of the rest of the batch
 *   unhandled   its verdict is in doubt, or too many wait.  Nothing is recorded, and the tally
 *               tells the caller to fetch it again another time
 *
 * A manifest that was fetched on request has one more state before these: see prefetched.h.
 *
 * A batch takes as many transactions as it needs.  Each is short, since readers and other sources
 * wait for the spool meanwhile. */
#include "ingest/commit.h"

#include "base/clock.h"
#include "nntp/wildmat.h"
#include "rules/manifests.h"
#include "rules/old_groups.h"
#include "rules/rulebook.h"
#include "rules/rules.h"
#include "rules/transfers.h"
#include "spool/aside.h"
#include "spool/deferred.h"
#include "spool/futile.h"
#include "spool/known.h"
#include "spool/refusals.h"
#include "spool/skips.h"

#include <stdio.h>

enum { GROUPS_WEIGHT = 32 << 20, ROW_OVERHEAD = 200 };

/* Some articles are costly to judge, and others wait for the spool meanwhile. */
enum { TRANSACTION_TICKS = 500 };

/* How often in a run those that wait for one thing may be woken, only to go on waiting.  After that
 * they are woken at the end of each commit, or a stream of articles that each woke them all would
 * cost the product of the two numbers. */
enum { WAKINGS_IN_VAIN = 256 };

struct transaction {
    struct source *source;
    const struct commit_mode *mode;
    struct ingest *ingest;
    struct spool *spool;
    int64_t now;
    int64_t began; /* ticks */
    size_t articles, octets, room;
    bool in_last_part;
    struct group **undecided; /* see manifests_make_current; each is listed once */
    size_t undecided_count;
    bool any_aside;
};

static struct verdict judge(struct transaction *txn, const struct candidate *candidate,
                            enum restoring restoring);

static bool has_room(const struct transaction *txn)
{
    return spool_ok(txn->spool) && txn->articles < INGEST_ARTICLES && txn->octets < txn->room &&
           groups_weight(txn->spool) < GROUPS_WEIGHT &&
           (!txn->articles || clock_ticks() - txn->began < TRANSACTION_TICKS);
}

static int64_t remember_until(const struct transaction *txn)
{
    return policy_memory(&txn->ingest->policy, txn->now);
}

static bool is_in_doubt(const struct transaction *txn, struct verdict verdict)
{
    return !verdict_ok(verdict) && ((verdict.by_clock && txn->mode->clock_in_doubt) ||
                                    (verdict.by_manifest && txn->mode->has_gaps));
}

/* The tally in which a deferral was counted, if that was in this run. */
static struct tally *tally_of(const struct transaction *txn, const struct deferral *deferral)
{
    for (struct source *source = txn->ingest->sources; source; source = source->next)
        if (deferral->run == txn->ingest->run && source->origin.tag == deferral->origin.tag)
            return &source->tally;
    return NULL;
}

static void count(struct tally *tally, struct verdict verdict)
{
    if (verdict_ok(verdict))
        tally->stored++;
    else if (verdict.reason == REASON_LATER)
        tally->deferred++;
    else if (verdict.reason == REASON_DUPLICATE)
        tally->duplicates++;
    else
        tally->refused[verdict.reason]++;
    tally->skipped += verdict.skipped;
}

static void defer(struct transaction *txn, struct deferral deferral,
                  const struct candidate *candidate, enum lack lack)
{
    struct buf lacked = {0};
    rules_add_lacked(&lacked, &candidate->article, lack);
    snprintf(deferral.lacked, sizeof deferral.lacked, "%s", buf_text(&lacked));
    buf_free(&lacked);
    deferral.lack = lack;
    deferred_add(txn->spool, &deferral, buf_span(&candidate->raw));
}

static struct deferral fresh_deferral(const struct transaction *txn,
                                      const struct candidate *candidate, bool counted)
{
    /* An article waits until its date leaves the window.  One that may be state is taken at any
     * age, so its wait is counted from now. */
    const struct article *article = &candidate->article;
    bool may_be_state = article_kind_is_control(article->kind) ||
                        article->date < policy_window(&txn->ingest->policy, NULL, txn->now);
    return (struct deferral){.id = candidate->id,
                             .origin = txn->source->origin,
                             .since = may_be_state ? txn->now : article->date,
                             .run = counted ? txn->ingest->run : 0};
}

/* Says whether it had been skipped before. */
static bool note_skipped(struct transaction *txn, const struct origin *origin,
                         const struct candidate *candidate)
{
    /* Nodes list a group's state at any age. */
    const struct article *article = &candidate->article;
    bool before = skips_find(txn->spool, &candidate->id, NULL);
    skips_add(txn->spool, &candidate->id, (struct skip){origin->scope, article->date},
              rulebook_find(article)->state != STATE_NEVER
                  ? SKIPS_FOR_EVER
                  : policy_memory_of(&txn->ingest->policy, article->date, txn->now));
    return before;
}

/* Records a deferral or a refusal.  `how` is the deferral to make, should one be needed. */
static void record(struct transaction *txn, const struct deferral *how,
                   const struct candidate *candidate, struct verdict verdict)
{
    struct deferral earlier;
    if (verdict.reason == REASON_LATER) {
        defer(txn, *how, candidate, verdict.lack);
        return;
    }
    if (deferred_find(txn->spool, &how->origin, &how->id, &earlier))
        deferred_remove(txn->spool, &earlier);
    if (verdict.skipped && note_skipped(txn, &how->origin, candidate))
        return;
    if (!verdict_ok(verdict) && verdict.reason != REASON_DUPLICATE)
        refusals_add(txn->spool, &how->origin, &how->id, verdict, txn->now, remember_until(txn));
}

/* The article is stored or skipped, so a copy that another source left waiting is a duplicate. */
static bool drop_other_copy(void *context, const struct deferral *deferral)
{
    struct transaction *txn = context;
    struct tally *tally = tally_of(txn, deferral);
    if (tally && tally->deferred) {
        tally->deferred--;
        tally->duplicates++;
    }
    deferred_remove(txn->spool, deferral);
    return true;
}

/* Whether the same article from this source is deferred already, with its body. */
static bool is_waiting(const struct transaction *txn, const struct candidate *candidate)
{
    const struct origin *origin = &txn->source->origin;
    struct deferral earlier;
    return deferred_find(txn->spool, origin, &candidate->id, &earlier) && earlier.octets &&
           earlier.origin.scope == origin->scope;
}

/* Marks what comes aside, and unmarks what the public pull brings. */
static void mind_aside(struct transaction *txn, struct candidate *candidate, bool aside)
{
    if (!verdict_ok(candidate->verdict))
        return;
    if (aside)
        aside_mark(txn->spool, &candidate->article, remember_until(txn));
    else if (txn->any_aside && !aside_unmark(txn->spool, &candidate->article))
        candidate->verdict = verdict_refuse(REASON_POSTAGE, "its stamp has been changed");
}

static void take_requested(struct transaction *txn, struct candidate *manifest)
{
    if (txn->mode->aside)
        mind_aside(txn, manifest, true);
    futile_note_answer(txn->spool, &txn->source->origin, manifest->article.group, &manifest->id,
                       remember_until(txn));
    /* Leave it to the copy that waits, which may have been listed and is in the tally as such. */
    if (is_waiting(txn, manifest)) {
        candidate_free(manifest);
        return;
    }
    struct verdict verdict = judge(txn, manifest, RESTORING_NO);
    struct deferral how = fresh_deferral(txn, manifest, false);
    if (!is_in_doubt(txn, verdict))
        record(txn, &how, manifest, verdict);
    txn->source->tally.manifests += verdict_ok(verdict);
    candidate_free(manifest);
}

/* Judges the group's manifest as the source's, if that has prefetched one.  Says whether it had. */
static bool judge_prefetched_by(struct transaction *txn, struct source *source, struct span group)
{
    struct candidate *manifest = prefetched_take(&source->prefetched, group);
    if (!manifest)
        return false;
    struct source *before = txn->source;
    txn->source = source;
    take_requested(txn, manifest);
    txn->source = before;
    return true;
}

/* Judges the manifest that the article lacks, if it has been fetched, and says whether it had.  In
 * the public pull another peer may have been asked for it. */
static bool judge_prefetched(struct transaction *txn, const struct article *article, enum lack lack)
{
    if (lack != LACK_MANIFEST && lack != LACK_CHAIN)
        return false;
    struct buf group = {0};
    rules_add_lacked(&group, article, lack);
    bool judged = judge_prefetched_by(txn, txn->source, buf_span(&group));
    for (struct source *other = txn->ingest->sources; other && !judged && !txn->mode->aside;
         other = other->next)
        judged = judge_prefetched_by(txn, other, buf_span(&group));
    buf_free(&group);
    return judged;
}

/* The user has begun to keep the article's group, whose manifest was skipped.  Stores that, and
 * says whether it could. */
static bool judge_known(struct transaction *txn, const struct article *article, enum lack lack)
{
    if (lack != LACK_MANIFEST || !known_has(txn->spool, article->group) ||
        !policy_stores(&txn->ingest->policy, txn->spool, article->group))
        return false;
    struct candidate *manifest = candidate_new(NULL, known_article(txn->spool, article->group));
    candidate_examine(manifest, true);
    bool stored = manifest->manifest && !manifest->manifest->council &&
                  verdict_ok(judge(txn, manifest, RESTORING_NO));
    candidate_free(manifest);
    return stored;
}

static void note_undecided(struct transaction *txn, struct group *group)
{
    for (size_t i = 0; i < txn->undecided_count; i++)
        if (txn->undecided[i] == group)
            return;
    txn->undecided = mem_grow(txn->undecided, txn->undecided_count, sizeof(struct group *));
    txn->undecided[txn->undecided_count++] = group;
}

/* A group's next manifest may itself be deferred.  Until it is settled, an article that the present
 * manifest refuses is deferred too, since the next may allow it. */
static struct verdict wait_for_next_manifest(struct transaction *txn,
                                             const struct candidate *candidate,
                                             struct verdict verdict)
{
    struct map *awaited = &txn->ingest->awaited;
    struct span group = candidate->article.group;
    if (verdict.by_manifest && map_get(awaited, group))
        return verdict_defer(LACK_MANIFEST);
    if (candidate->manifest && verdict.reason == REASON_LATER) {
        *map_slot(awaited, group) = awaited;
    } else if (candidate->manifest && map_get(awaited, group)) {
        struct msgid lacked = msgid_of(group);
        *map_slot(awaited, group) = NULL;
        deferred_wake(txn->spool, &lacked);
    }
    return verdict;
}

/* We refuse a site's manifest, so the rest of the site would wait for it for ever. */
static struct verdict refuse_sites(struct transaction *txn, const struct candidate *candidate,
                                   struct verdict verdict)
{
    const struct manifest *manifest = candidate->manifest;
    struct span group = candidate->article.group;
    if (verdict.lack == LACK_MANIFEST && futile_is_site(txn->spool, group))
        return verdict_refuse(REASON_GROUP, "it belongs to a site, and sites are not carried");
    if (manifest && verdict.reason == REASON_GROUP && span_is(manifest->view, "pages") &&
        manifest->has_owner && verdict_ok(transfers_check(&candidate->article, manifest))) {
        struct msgid lacked = msgid_of(group);
        futile_note_site(txn->spool, group, remember_until(txn));
        deferred_wake(txn->spool, &lacked);
    }
    return verdict;
}

static struct verdict judge(struct transaction *txn, const struct candidate *candidate,
                            enum restoring restoring)
{
    struct trial trial;
    struct verdict verdict;
    txn->articles++;
    txn->octets += candidate->raw.len + ROW_OVERHEAD;
    do {
        trial = (struct trial){.spool = txn->spool,
                               .policy = &txn->ingest->policy,
                               .now = txn->now,
                               .peer_lead = txn->mode->clock_lead,
                               .candidate = candidate,
                               .proven = &txn->ingest->proofs.proven,
                               .is_public = txn->mode->is_public,
                               .takes_last_posts = txn->mode->takes_last_posts,
                               .restoring = restoring};
        verdict = rules_judge(&trial);
    } while (judge_prefetched(txn, &candidate->article, verdict.lack) ||
             judge_known(txn, &candidate->article, verdict.lack));
    if (verdict_ok(verdict) || verdict.skipped)
        deferred_walk(txn->spool, &candidate->id, drop_other_copy, txn);
    if (txn->mode->is_public && verdict_ok(candidate->verdict) &&
        candidate->article.date < policy_horizon(trial.policy, txn->now) &&
        (verdict_ok(verdict) || verdict.skipped || verdict.reason == REASON_DUPLICATE))
        aside_note_old(txn->spool, &candidate->id, remember_until(txn));
    if (verdict_ok(verdict) && txn->mode->own)
        articles_keep_spare(txn->spool, &trial.entry, buf_span(&candidate->raw));
    if (verdict_ok(verdict) && txn->ingest->observer)
        txn->ingest->observer(txn->ingest->observer_context, txn->spool, &trial.entry,
                              &candidate->article);
    txn->source->tally.waived += trial.waived;
    if (old_groups_would_help(&trial, verdict))
        txn->source->tally.old_groups += futile_note_old(txn->spool, candidate->article.group,
                                                         &candidate->id, remember_until(txn));
    if (trial.undecided)
        note_undecided(txn, trial.group);
    if (trial.reopened)
        msgid_list_add(&txn->source->reopened, msgid_of(candidate->article.argument));
    return wait_for_next_manifest(txn, candidate, refuse_sites(txn, candidate, verdict));
}

/* Says whether it goes on waiting for the same. */
static bool judge_woken(struct transaction *txn, struct deferral *deferral, struct span raw)
{
    struct candidate *candidate = candidate_new(&deferral->id, raw);
    candidate_examine(candidate, true);
    bool restored = txn->mode->restoring && deferral->origin.tag == txn->source->origin.tag;
    struct verdict verdict = judge(txn, candidate, restored ? RESTORING_LATE : RESTORING_NO);
    struct tally *tally = tally_of(txn, deferral);
    bool in_vain = verdict.reason == REASON_LATER && verdict.lack == deferral->lack;
    if (is_in_doubt(txn, verdict)) {
        deferred_add(txn->spool, deferral, SPAN(""));
    } else {
        record(txn, deferral, candidate, verdict);
        if (tally && tally->deferred) {
            tally->deferred--;
            count(tally, verdict);
        } else {
            txn->source->tally.released += verdict_ok(verdict);
        }
    }
    candidate_free(candidate);
    return in_vain;
}

static void note_in_vain(struct transaction *txn, const struct deferral *deferral)
{
    struct msgid lacked = msgid_of(span_of(deferral->lacked));
    void **place = map_slot(&txn->ingest->woken_in_vain, msgid_span(&lacked));
    size_t *count = *place = *place ? *place : mem_alloc(1, sizeof *count);
    if (++*count > WAKINGS_IN_VAIN)
        deferred_put_off(txn->spool, &lacked);
}

/* Without its body it cannot be judged, and is due to be fetched again. */
static void wake_shed(struct transaction *txn, struct deferral *deferral)
{
    txn->articles++;
    txn->octets += ROW_OVERHEAD;
    deferred_add(txn->spool, deferral, SPAN(""));
}

static void judge_all_woken(struct transaction *txn, bool batch_is_done)
{
    bool at_end = batch_is_done && txn->in_last_part;
    struct deferral deferral;
    struct buf raw = {0};
    while (has_room(txn) && deferred_take_awake(txn->spool, at_end, &deferral, &raw)) {
        if (!raw.len)
            wake_shed(txn, &deferral);
        else if (judge_woken(txn, &deferral, buf_span(&raw)) && !at_end)
            note_in_vain(txn, &deferral);
        buf_truncate(&raw, 0);
    }
    buf_free(&raw);
}

static void take_prefetched(struct transaction *txn, struct candidate *manifest)
{
    struct msgid group = msgid_of(manifest->article.group);
    /* One that is held aside would never be needed, and so never judged. */
    if (!txn->mode->aside)
        mind_aside(txn, manifest, false);
    if (deferred_awaits(txn->spool, &group) || !prefetched_keep(&txn->source->prefetched, manifest))
        take_requested(txn, manifest);
}

/* An article that this very run deferred and shed is counted anew when it comes again.  Takes it
 * out of the tally, and says whether it was there. */
static bool uncount_shed(struct transaction *txn, const struct msgid *id)
{
    struct tally *tally = &txn->source->tally;
    struct deferral earlier;
    bool counted = tally->deferred &&
                   deferred_find(txn->spool, &txn->source->origin, id, &earlier) &&
                   earlier.run == txn->ingest->run;
    tally->deferred -= counted;
    return counted;
}

static void take_listed(struct transaction *txn, struct candidate *candidate)
{
    struct source *source = txn->source;
    const struct commit_mode *mode = txn->mode;
    if (mode->only_groups && verdict_ok(candidate->verdict) &&
        !wildmat_match(span_of(mode->only_groups), candidate->article.group))
        candidate->verdict = verdict_refuse(REASON_GROUP, "the setting \"groups\" leaves it out");
    mind_aside(txn, candidate, mode->aside && !mode->outside_groups);
    bool counts = !mode->counted_before || uncount_shed(txn, &candidate->id);
    source->last = judge(txn, candidate, mode->restoring);
    /* A deferred one is marked too, or the public pull would ask for what it lacks. */
    if (mode->outside_groups && source->last.reason == REASON_LATER)
        mind_aside(txn, candidate, true);
    if (is_in_doubt(txn, source->last)) {
        source->tally.untimely++;
    } else if (source->last.reason == REASON_LATER &&
               !deferred_has_room(txn->spool, &source->origin, &candidate->id)) {
        source->tally.turned_away++;
    } else {
        struct deferral how = fresh_deferral(txn, candidate, counts);
        record(txn, &how, candidate, source->last);
        if (counts)
            count(&source->tally, source->last);
        else
            source->tally.released += verdict_ok(source->last);
    }
    candidate_free(candidate);
}

/* A batch may hold several manifests of a group, in any order, and what waited for the group should
 * be judged by the newest.  Returns the place in the batch past the last of them. */
static size_t wake_from(const struct transaction *txn, const struct batch *batch, size_t at)
{
    struct span group = batch->items[at]->article.group;
    struct msgid lacked = msgid_of(group);
    size_t end = deferred_awaits(txn->spool, &lacked) ? batch->count : at;
    while (end > at && !(batch->items[end - 1]->manifest &&
                         span_equal(batch->items[end - 1]->article.group, group)))
        end--;
    return end;
}

static void judge_batch(struct transaction *txn, struct batch *batch, size_t *next)
{
    size_t asleep_until = 0;
    for (judge_all_woken(txn, *next == batch->count); has_room(txn) && *next < batch->count;) {
        struct candidate *candidate = batch->items[*next];
        size_t end = candidate->manifest ? wake_from(txn, batch, *next) : 0;
        asleep_until = end > asleep_until ? end : asleep_until;
        batch->items[(*next)++] = NULL;
        batch->octets -= candidate->raw.len;
        if (candidate->on_request)
            take_prefetched(txn, candidate);
        else
            take_listed(txn, candidate);
        if (*next >= asleep_until)
            judge_all_woken(txn, *next == batch->count);
    }
}

/* How far a commit has come. */
struct remainder {
    struct commit_part *part, *last;
    size_t next; /* in that part */
    bool more;   /* the last transaction left work */
};

static size_t room_for(const struct remainder *rest)
{
    enum { SPARE = 256 << 10 }; /* for what is woken, or was prefetched */
    size_t room = rest->more ? INGEST_OCTETS : SPARE;
    for (const struct commit_part *part = rest->part; part <= rest->last; part++)
        room += part->batch.octets + part->batch.count * ROW_OVERHEAD;
    return room < INGEST_OCTETS ? room : INGEST_OCTETS;
}

static void judge_parts(struct transaction *txn, struct remainder *rest)
{
    for (;; rest->part++, rest->next = 0) {
        txn->source = rest->part->source;
        txn->mode = &rest->part->mode;
        txn->in_last_part = rest->part == rest->last;
        judge_batch(txn, &rest->part->batch, &rest->next);
        rest->more = rest->next < rest->part->batch.count ||
                     (txn->in_last_part ? deferred_any_awake : deferred_any_urgent)(txn->spool);
        if (rest->more || txn->in_last_part)
            return;
    }
}

static bool transact(struct ingest *ingest, struct remainder *rest, struct error *error)
{
    struct transaction txn = {.ingest = ingest, .room = room_for(rest)};
    txn.spool = spool_open_to_write(ingest->state_dir, txn.room, error);
    if (!txn.spool)
        return false;
    txn.now = clock_now() + ingest->clock_error;
    txn.began = clock_ticks();
    txn.any_aside = aside_any(txn.spool);
    for (struct source *source = ingest->sources; source; source = source->next)
        source->durable = source->tally;
    judge_parts(&txn, rest);
    for (size_t i = 0; i < txn.undecided_count; i++) {
        manifests_decide_anew(txn.spool, txn.undecided[i]);
        groups_trim(txn.spool);
    }
    free(txn.undecided);
    if (spool_close(txn.spool, error))
        return true;
    for (struct source *source = ingest->sources; source; source = source->next)
        source->tally = source->durable;
    if (ingest->observer)
        ingest->observer(ingest->observer_context, NULL, NULL, NULL);
    return false;
}

/* A mutex alone is not fair: a source with a long batch would take it again and again. */
static void take_turn(struct ingest *ingest)
{
    pthread_mutex_lock(&ingest->next_in_line);
    pthread_mutex_lock(&ingest->commit_lock);
    pthread_mutex_unlock(&ingest->next_in_line);
}

struct tally commit_tally(const struct source *source)
{
    take_turn(source->ingest);
    struct tally tally = source->tally;
    pthread_mutex_unlock(&source->ingest->commit_lock);
    return tally;
}

bool commit_parts(struct commit_part *parts, size_t count, struct error *error)
{
    struct ingest *ingest = parts->source->ingest;
    struct remainder rest = {.part = parts, .last = parts + count - 1};
    bool done = ingest_prove(ingest, parts, count, error);
    for (bool first = true; done && (first || rest.more); first = false) {
        take_turn(ingest);
        done = transact(ingest, &rest, error);
        pthread_mutex_unlock(&ingest->commit_lock);
    }
    for (size_t i = 0; i < count; i++)
        batch_free(&parts[i].batch);
    return done;
}

bool commit_batch(struct source *source, struct batch *batch, struct commit_mode mode,
                  struct error *error)
{
    struct commit_part part = {.source = source, .mode = mode, .batch = *batch};
    *batch = (struct batch){0};
    return commit_parts(&part, 1, error);
}

/* ingest_commit: judges a batch, and records and counts each outcome. */
#include "ingest/ingest.h"

#include "base/clock.h"
#include "nntp/wildmat.h"
#include "rules/rules.h"
#include "spool/deferred.h"
#include "spool/refusals.h"

#include <stdio.h>

enum { SHELF_WEIGHT = 24 << 20, GROUPS_WEIGHT = 32 << 20, ROW_OVERHEAD = 200 };

/* Some articles are costly to judge, and others wait for the spool meanwhile. */
enum { SITTING_TICKS = 500 };

/* One transaction. */
struct sitting {
    struct source *source;
    struct ingest *ingest;
    struct spool *spool;
    int64_t now;
    int64_t began; /* ticks */
    size_t articles, octets, room;
};

static struct verdict judge(struct sitting *sitting, const struct candidate *candidate,
                            enum hindsight hindsight);

static bool has_room(const struct sitting *sitting)
{
    return spool_ok(sitting->spool) && sitting->articles < INGEST_ARTICLES &&
           sitting->octets < sitting->room && groups_weight(sitting->spool) < GROUPS_WEIGHT &&
           (!sitting->articles || clock_ticks() - sitting->began < SITTING_TICKS);
}

static bool is_untimely(const struct sitting *sitting, struct verdict verdict)
{
    const struct source *source = sitting->source;
    return !verdict_ok(verdict) && ((verdict.by_clock && source->clock_in_doubt) ||
                                    (verdict.by_manifest && source->has_gaps));
}

/* The tally in which a deferral was counted, if that was in this run. */
static struct tally *tally_of(const struct sitting *sitting, const struct deferral *deferral)
{
    for (struct source *source = sitting->ingest->sources; source; source = source->next)
        if (deferral->run == sitting->ingest->run && source->origin.tag == deferral->origin.tag)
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
}

static void defer(struct sitting *sitting, struct deferral deferral,
                  const struct candidate *candidate, enum lack lack)
{
    struct buf lacked = {0};
    rules_add_lacked(&lacked, &candidate->article, lack);
    snprintf(deferral.lacked, sizeof deferral.lacked, "%s", buf_text(&lacked));
    buf_free(&lacked);
    deferral.lack = lack;
    deferred_add(sitting->spool, &deferral, buf_span(&candidate->raw));
}

static struct deferral fresh_deferral(const struct sitting *sitting,
                                      const struct candidate *candidate)
{
    /* What may be state outlives the window, so its wait is counted from now. */
    const struct article *article = &candidate->article;
    bool may_be_state = article_kind_is_control(article->kind) ||
                        article->date < policy_window(&sitting->ingest->policy, NULL, sitting->now);
    bool counted = !candidate->on_request && !sitting->source->refetching;
    return (struct deferral){.id = candidate->id,
                             .origin = sitting->source->origin,
                             .since = may_be_state ? sitting->now : article->date,
                             .run = counted ? sitting->ingest->run : 0};
}

/* how is the deferral that the candidate has, should it need one. */
static void record(struct sitting *sitting, const struct deferral *how,
                   const struct candidate *candidate, struct verdict verdict)
{
    struct deferral earlier;
    if (verdict.reason == REASON_LATER) {
        defer(sitting, *how, candidate, verdict.lack);
        return;
    }
    if (deferred_find(sitting->spool, &how->origin, &how->id, &earlier))
        deferred_remove(sitting->spool, &earlier);
    if (!verdict_ok(verdict) && verdict.reason != REASON_DUPLICATE)
        refusals_add(sitting->spool, &how->origin, &how->id, verdict, sitting->now,
                     policy_memory(&sitting->ingest->policy, sitting->now));
}

static bool drop_other_copy(void *context, const struct deferral *deferral)
{
    struct sitting *sitting = context;
    struct tally *tally = tally_of(sitting, deferral);
    if (tally && tally->deferred) {
        tally->deferred--;
        tally->duplicates++;
    }
    deferred_remove(sitting->spool, deferral);
    return true;
}

/* Then it is woken in its turn, and counted as the listed article that it may have been. */
static bool is_waiting(const struct sitting *sitting, const struct candidate *candidate)
{
    const struct origin *origin = &sitting->source->origin;
    struct deferral earlier;
    return deferred_find(sitting->spool, origin, &candidate->id, &earlier) && earlier.octets &&
           earlier.origin.scope == origin->scope;
}

static void take_requested(struct sitting *sitting, struct candidate *manifest)
{
    if (is_waiting(sitting, manifest)) {
        candidate_free(manifest);
        return;
    }
    struct verdict verdict = judge(sitting, manifest, HINDSIGHT_NONE);
    struct deferral how = fresh_deferral(sitting, manifest);
    if (!is_untimely(sitting, verdict))
        record(sitting, &how, manifest, verdict);
    sitting->source->tally.manifests += verdict_ok(verdict);
    candidate_free(manifest);
}

/* Judges the manifest that the article lacks, if it has been fetched, and says whether it had. */
static bool take_from_shelf(struct sitting *sitting, const struct article *article, enum lack lack)
{
    struct source *source = sitting->source;
    if ((lack != LACK_MANIFEST && lack != LACK_CHAIN) || !source->shelf_weight)
        return false;
    struct buf group = {0};
    rules_add_lacked(&group, article, lack);
    struct candidate *manifest = map_get(&source->shelf, buf_span(&group));
    bool found = manifest != NULL;
    if (found) {
        *map_slot(&source->shelf, buf_span(&group)) = NULL;
        source->shelf_weight -= manifest->weight;
        take_requested(sitting, manifest);
    }
    buf_free(&group);
    return found;
}

/* While a group's next manifest waits, so does what only the present one refuses. */
static struct verdict mind_awaited(struct sitting *sitting, const struct candidate *candidate,
                                   struct verdict verdict)
{
    struct map *awaited = &sitting->ingest->awaited;
    struct span group = candidate->article.group;
    if (verdict.by_manifest && map_get(awaited, group))
        return verdict_defer(LACK_MANIFEST);
    if (candidate->manifest && verdict.reason == REASON_LATER) {
        *map_slot(awaited, group) = awaited;
    } else if (candidate->manifest && map_get(awaited, group)) {
        struct msgid lacked = msgid_of(group);
        *map_slot(awaited, group) = NULL;
        deferred_wake(sitting->spool, &lacked);
    }
    return verdict;
}

static struct verdict judge(struct sitting *sitting, const struct candidate *candidate,
                            enum hindsight hindsight)
{
    struct trial trial;
    struct verdict verdict;
    sitting->articles++;
    sitting->octets += candidate->raw.len + ROW_OVERHEAD;
    do {
        trial =
            (struct trial){.spool = sitting->spool,
                           .policy = &sitting->ingest->policy,
                           .now = sitting->now,
                           .peer_lead = sitting->source->clock_lead,
                           .candidate = candidate,
                           .hindsight = sitting->source->restoring ? hindsight : HINDSIGHT_NONE};
        verdict = rules_judge(&trial);
    } while (take_from_shelf(sitting, &candidate->article, verdict.lack));
    if (verdict_ok(verdict))
        deferred_walk(sitting->spool, &candidate->id, drop_other_copy, sitting);
    if (trial.reopened)
        msgid_list_add(&sitting->source->reopened, msgid_of(candidate->article.argument));
    return mind_awaited(sitting, candidate, verdict);
}

static void judge_woken(struct sitting *sitting, struct deferral *deferral, struct span raw)
{
    struct candidate *candidate = candidate_new(&deferral->id, raw);
    candidate_examine(candidate, true);
    bool ours = deferral->origin.tag == sitting->source->origin.tag;
    struct verdict verdict = judge(sitting, candidate, ours ? HINDSIGHT_LATE : HINDSIGHT_NONE);
    struct tally *tally = tally_of(sitting, deferral);
    if (is_untimely(sitting, verdict)) {
        deferred_add(sitting->spool, deferral, SPAN(""));
    } else {
        record(sitting, deferral, candidate, verdict);
        if (tally && tally->deferred) {
            tally->deferred--;
            count(tally, verdict);
        } else {
            sitting->source->tally.released += verdict_ok(verdict);
        }
    }
    candidate_free(candidate);
}

static void judge_all_woken(struct sitting *sitting)
{
    struct deferral deferral;
    struct buf raw = {0};
    while (has_room(sitting) && deferred_take_awake(sitting->spool, &deferral, &raw)) {
        judge_woken(sitting, &deferral, buf_span(&raw));
        buf_truncate(&raw, 0);
    }
    buf_free(&raw);
}

/* A manifest on request was fetched on a guess, and is taken only when something needs it. */
static void shelve(struct sitting *sitting, struct candidate *manifest)
{
    struct source *source = sitting->source;
    struct msgid group = msgid_of(manifest->article.group);
    void **place = map_slot(&source->shelf, manifest->article.group);
    if (*place || source->shelf_weight > SHELF_WEIGHT || deferred_awaits(sitting->spool, &group)) {
        take_requested(sitting, manifest);
    } else {
        *place = manifest;
        source->shelf_weight += manifest->weight;
    }
}

static void take_listed(struct sitting *sitting, struct candidate *candidate)
{
    struct source *source = sitting->source;
    if (source->only_groups && verdict_ok(candidate->verdict) &&
        !wildmat_match(span_of(source->only_groups), candidate->article.group))
        candidate->verdict = verdict_refuse(REASON_GROUP, "the setting \"groups\" leaves it out");
    source->last =
        judge(sitting, candidate, source->refetching ? HINDSIGHT_LATE : HINDSIGHT_IN_TURN);
    if (is_untimely(sitting, source->last)) {
        source->tally.untimely++;
    } else if (source->last.reason == REASON_LATER &&
               !deferred_has_room(sitting->spool, &source->origin, &candidate->id)) {
        source->tally.turned_away++;
    } else {
        struct deferral how = fresh_deferral(sitting, candidate);
        record(sitting, &how, candidate, source->last);
        if (source->refetching)
            source->tally.released += verdict_ok(source->last);
        else
            count(&source->tally, source->last);
    }
    candidate_free(candidate);
}

/* Where to take up waking after the manifest at `at`: past the last of its group in the batch, so
 * that what waited meets the newest, in whatever order they were listed. */
static size_t wake_from(const struct sitting *sitting, const struct batch *batch, size_t at)
{
    struct span group = batch->items[at]->article.group;
    struct msgid lacked = msgid_of(group);
    size_t end = deferred_awaits(sitting->spool, &lacked) ? batch->count : at;
    while (end > at && !(batch->items[end - 1]->manifest &&
                         span_equal(batch->items[end - 1]->article.group, group)))
        end--;
    return end;
}

static void judge_batch(struct sitting *sitting, struct batch *batch, size_t *next)
{
    size_t asleep_until = 0;
    for (judge_all_woken(sitting); has_room(sitting) && *next < batch->count;) {
        struct candidate *candidate = batch->items[*next];
        size_t end = candidate->manifest ? wake_from(sitting, batch, *next) : 0;
        asleep_until = end > asleep_until ? end : asleep_until;
        batch->items[(*next)++] = NULL;
        batch->octets -= candidate->raw.len;
        if (candidate->on_request)
            shelve(sitting, candidate);
        else
            take_listed(sitting, candidate);
        if (*next >= asleep_until)
            judge_all_woken(sitting);
    }
}

/* Sets *more if the work did not fit. */
static bool sit(struct source *source, struct batch *batch, size_t *next, bool *more,
                struct error *error)
{
    enum { SPARE = 256 << 10 }; /* for what is woken, or taken from the shelf */
    size_t room = *more ? INGEST_OCTETS : batch->octets + batch->count * ROW_OVERHEAD + SPARE;
    struct sitting sitting = {.source = source,
                              .ingest = source->ingest,
                              .room = room < INGEST_OCTETS ? room : INGEST_OCTETS};
    sitting.spool = spool_open_to_write(source->ingest->state_dir, sitting.room, error);
    if (!sitting.spool)
        return false;
    sitting.now = clock_now();
    sitting.began = clock_ticks();
    struct tally before = source->tally;
    judge_batch(&sitting, batch, next);
    *more = *next < batch->count || deferred_any_awake(sitting.spool);
    if (spool_close(sitting.spool, error))
        return true;
    source->tally = before;
    return false;
}

static void take_turn(struct ingest *ingest)
{
    pthread_mutex_lock(&ingest->next_in_line);
    pthread_mutex_lock(&ingest->commit_lock);
    pthread_mutex_unlock(&ingest->next_in_line);
}

struct tally ingest_tally(const struct source *source)
{
    take_turn(source->ingest);
    struct tally tally = source->tally;
    pthread_mutex_unlock(&source->ingest->commit_lock);
    return tally;
}

bool ingest_commit(struct source *source, struct batch *batch, struct error *error)
{
    bool done, more = false;
    size_t next = 0;
    do {
        take_turn(source->ingest);
        done = sit(source, batch, &next, &more, error);
        pthread_mutex_unlock(&source->ingest->commit_lock);
    } while (done && more);
    batch_free(batch);
    return done;
}

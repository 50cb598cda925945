#include "ingest/ingest.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "ingest/commit.h"
#include "rules/fees.h"
#include "spool/refusals.h"

#include <sodium.h>

void ingest_add_tally(struct tally *sum, const struct tally *part)
{
    sum->stored += part->stored;
    sum->deferred += part->deferred;
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        sum->refused[reason] += part->refused[reason];
    sum->skipped += part->skipped;
    sum->duplicates += part->duplicates;
    sum->untimely += part->untimely;
    sum->turned_away += part->turned_away;
    sum->released += part->released;
    sum->waived += part->waived;
    sum->old_groups += part->old_groups;
    sum->manifests += part->manifests;
}

void ingest_init(struct ingest *ingest, const struct config *config)
{
    *ingest = (struct ingest){.state_dir = config->state_dir,
                              .policy = policy_of(config),
                              .commit_lock = PTHREAD_MUTEX_INITIALIZER,
                              .next_in_line = PTHREAD_MUTEX_INITIALIZER};
    randombytes_buf(&ingest->run, sizeof ingest->run);
    proofs_init(&ingest->proofs);
}

void ingest_free(struct ingest *ingest)
{
    for (struct source *source = ingest->sources, *next; source; source = next) {
        next = source->next;
        prefetched_free(&source->prefetched);
        free(source->reopened.items);
        free(source);
    }
    map_free(&ingest->awaited, NULL);
    map_free(&ingest->woken_in_vain, free);
    proofs_free(&ingest->proofs);
    policy_free(&ingest->policy);
    pthread_mutex_destroy(&ingest->commit_lock);
    pthread_mutex_destroy(&ingest->next_in_line);
}

struct source *ingest_add_source(struct ingest *ingest, const char *name, const char *address,
                                 const char *wildmat)
{
    struct source *source = mem_alloc(1, sizeof *source);
    struct buf scope = {0};
    buf_printf(&scope, "groups=%s ", wildmat);
    policy_describe(&ingest->policy, &scope);
    source->ingest = ingest;
    source->origin = origin_make(name, span_of(address), buf_span(&scope));
    source->next = ingest->sources;
    buf_free(&scope);
    return ingest->sources = source;
}

struct proof_jobs {
    struct proofs *proofs;
    struct proof_job {
        struct candidate *candidate;
        size_t trusted;
    } * items;
    size_t count;
};

static void prove_one(void *context, size_t index)
{
    struct proof_jobs *jobs = context;
    struct candidate *candidate = jobs->items[index].candidate;
    candidate->proof = proofs_check(jobs->proofs, &candidate->article.author,
                                    candidate->manifest->chain, jobs->items[index].trusted);
}

/* The chains that the spool holds were verified when they came, and are not again. */
static bool find_trusted(const struct ingest *ingest, struct proof_jobs *jobs, struct error *error)
{
    struct spool *spool = spool_open_to_read(ingest->state_dir, error);
    if (!spool)
        return false;
    for (struct proof_job *job = jobs->items; job != jobs->items + jobs->count; job++) {
        const struct chain *held = fees_held_chain(spool, &job->candidate->article.author);
        job->trusted = held ? chain_shared(held, job->candidate->manifest->chain) : 0;
        groups_trim(spool);
    }
    return spool_close(spool, error);
}

/* A manifest on request comes again in each run for as long as something waits for a better one. */
static bool mark_refused_before(const struct source *source, struct batch *batch,
                                struct error *error)
{
    struct spool *spool = NULL;
    for (size_t i = 0; i < batch->count; i++) {
        struct candidate *candidate = batch->items[i];
        if (!candidate->on_request)
            continue;
        if (!spool)
            spool = spool_open_to_read(source->ingest->state_dir, error);
        if (!spool)
            return false;
        if (refusals_has(spool, &source->origin, &candidate->id))
            candidate->verdict = verdict_refuse(REASON_DUPLICATE, "it was refused before");
    }
    return !spool || spool_close(spool, error);
}

struct outlining {
    const struct ingest *ingest;
    const struct batch *batch;
};

static void outline_one(void *context, size_t index)
{
    const struct outlining *outlining = context;
    struct candidate *candidate = outlining->batch->items[index];
    if (!verdict_ok(candidate->verdict) || candidate->outline.len)
        return;
    outlining->ingest->add_outline(&candidate->outline, &candidate->article);
    candidate->article.outline = buf_span(&candidate->outline);
}

bool ingest_examine(const struct source *source, struct batch *batch, bool retry_refused,
                    struct error *error)
{
    if (!retry_refused && !mark_refused_before(source, batch, error))
        return false;
    batch_examine(batch);
    if (source->ingest->add_outline)
        parallel_for(batch->count, outline_one, &(struct outlining){source->ingest, batch});
    return true;
}

bool ingest_prove(struct ingest *ingest, const struct commit_part *parts, size_t count,
                  struct error *error)
{
    struct proof_jobs jobs = {.proofs = &ingest->proofs};
    for (const struct commit_part *part = parts; part < parts + count; part++)
        for (size_t i = 0; i < part->batch.count; i++)
            if (fees_will_need_proof(part->batch.items[i], &ingest->policy)) {
                jobs.items = mem_grow(jobs.items, jobs.count, sizeof *jobs.items);
                jobs.items[jobs.count++].candidate = part->batch.items[i];
            }
    bool done = !jobs.count || find_trusted(ingest, &jobs, error);
    if (done)
        parallel_for(jobs.count, prove_one, &jobs);
    free(jobs.items);
    return done;
}

bool ingest_own(const struct config *config, struct span raw, struct verdict *verdict,
                struct error *error)
{
    return ingest_own_at(config, raw, clock_now(), verdict, error);
}

bool ingest_own_at(const struct config *config, struct span raw, int64_t now,
                   struct verdict *verdict, struct error *error)
{
    struct ingest ingest;
    struct batch batch = {0};
    ingest_init(&ingest, config);
    ingest.clock_error = now - clock_now();
    struct source *source = ingest_add_source(&ingest, "this leaf", "own", "*");
    batch_add(&batch, candidate_new(NULL, raw));
    bool done =
        policy_load_choices(&ingest.policy, config->state_dir, error) &&
        ingest_examine(source, &batch, false, error) &&
        commit_batch(source, &batch, (struct commit_mode){.aside = true, .own = true}, error);
    *verdict = source->last;
    batch_free(&batch);
    ingest_free(&ingest);
    return done;
}

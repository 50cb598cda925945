#include "push/deliver.h"

#include "article/build.h"
#include "base/clock.h"
#include "draft/targets.h"
#include "draft/vet.h"
#include "ingest/ingest.h"
#include "push/parcel.h"
#include "push/publish.h"
#include "push/submit.h"

/* What the spool says about a draft. */
struct survey {
    bool arrived;     /* an earlier run's article has come, so a node took it */
    struct buf draft; /* up to date */
    struct inboxes inboxes;
};

static bool survey_draft(struct job *job, struct survey *survey, struct error *error)
{
    const struct key *author = &job->sender->author.public;
    struct spool *spool = spool_open_to_read(job->sender->config->state_dir, error);
    if (!spool)
        return false;
    struct article view;
    struct entry entry;
    survey->arrived = verdict_ok(article_parse(buf_span(&job->letter.article), &view)) &&
                      articles_find(spool, &view.id, &entry);
    buf_add(&survey->draft, buf_span(&job->letter.text));
    targets_update(spool, author, &survey->draft);

    article_split(buf_span(&survey->draft), &view);
    const struct manifest *manifest = groups_manifest(spool, groups_find(spool, view.group));
    if (manifest) {
        job->min_pow = manifest->min_pow;
        job->min_ripe = manifest->min_ripe;
        job->submitted = vet_needs_approval(manifest, author, &view);
        submit_find_inboxes(manifest, &survey->inboxes);
    }
    return spool_close(spool, error);
}

/* Whether nodes would answer "duplicate" to a new article and show nothing new: its twin has been
 * withdrawn, or is an earlier chat line.  A post whose twin stands is there as the user wants. */
static bool is_spent(struct spool *spool, struct span raw)
{
    struct article article;
    struct entry twin;
    return verdict_ok(article_parse(raw, &article)) && articles_find(spool, &article.id, &twin) &&
           (twin.fate != FATE_HELD || twin.kind == KIND_CHAT);
}

/* The same text under the same coarse Date is the same article, so it may need a later one. */
static bool sign_anew(struct job *job, struct span draft, struct error *error)
{
    enum { MOST_STEPS_AHEAD = 3 }; /* nodes allow an hour */
    struct sender *sender = job->sender;
    struct buf *raw = &job->letter.article;
    struct spool *spool = spool_open_to_read(sender->config->state_dir, error);
    if (!spool)
        return false;
    struct article view;
    article_split(draft, &view);
    for (int step = 0; !raw->len && step <= MOST_STEPS_AHEAD; step++) {
        build_sign(raw, draft, view.control.len ? NULL : sender_name(sender),
                   courier_now(&sender->courier) + step * CLOCK_COARSE_STEP, &sender->author);
        if (is_spent(spool, buf_span(raw)))
            buf_free(raw);
    }
    return spool_close(spool, error) &&
           (raw->len ||
            error_set(error, EX_TEMPFAIL, "the very same has just gone out; try in ten minutes"));
}

/* Signs, unless an earlier run did.  The stamp is still to come. */
static bool sign(struct job *job, struct span draft, struct error *error)
{
    if (!job->letter.article.len && !sign_anew(job, draft, error))
        return false;
    publish_cite(job->sender, &job->letter.article);
    return true;
}

static int postage(const struct job *job)
{
    return parcel_postage(job->sender, job->min_pow, publish_level(job->sender));
}

static bool offer(struct job *job, struct span draft, struct answer *answer, struct error *error)
{
    const struct parcel parcel = {job->sender, job, &job->letter.article, postage(job)};
    if (!sign(job, draft, error) || !parcel_offer(&parcel, answer, error))
        return false;
    if (answer->lacks_chain && !(publish_again(job->sender, error) && sign(job, draft, error) &&
                                 parcel_offer(&parcel, answer, error)))
        return false;
    return parcel_settle(&parcel, answer, error);
}

static bool post(struct job *job, struct span draft, struct error *error)
{
    struct sender *sender = job->sender;
    struct answer answer;
    bool signed_before = job->letter.article.len > 0;
    if (!offer(job, draft, &answer, error) ||
        (signed_before && !job->letter.article.len && !offer(job, draft, &answer, error)))
        return false;
    if (!job->letter.article.len)
        return error_set(error, EX_TEMPFAIL, "%s answered \"%s\" to its own time of day",
                         sender->courier.node->name, answer.text);
    struct verdict verdict;
    if (!ingest_own(sender->config, buf_span(&job->letter.article), &verdict, error))
        return false;
    if (!verdict_ok(verdict) && verdict.reason != REASON_DUPLICATE)
        log_notice(sender->log, "the peer took a post that is not in our spool: %s",
                   verdict.detail);
    return true;
}

static bool submit(struct job *job, const struct survey *survey, struct error *error)
{
    return sign(job, buf_span(&survey->draft), error) &&
           parcel_stamp(job->sender, &job->letter.article, postage(job), error) &&
           submit_article(job, &survey->inboxes, error);
}

bool deliver_draft(struct job *job, struct error *error)
{
    struct survey survey = {0};
    bool done = survey_draft(job, &survey, error);
    if (done && !survey.arrived)
        done = courier_dial(&job->sender->courier, error) &&
               publish_ensure(job->sender, job->min_ripe, error) &&
               (job->submitted ? submit(job, &survey, error)
                               : post(job, buf_span(&survey.draft), error));
    buf_free(&survey.draft);
    return done;
}

#include "push/deliver.h"

#include "article/build.h"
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

/* Signs, unless an earlier run did.  The stamp is still to come. */
static void sign(struct job *job, struct span draft)
{
    struct sender *sender = job->sender;
    struct article view;
    article_split(draft, &view);
    if (!job->letter.article.len)
        build_sign(&job->letter.article, draft, view.control.len ? NULL : sender_name(sender),
                   courier_now(&sender->courier), &sender->author);
    publish_cite(sender, &job->letter.article);
}

static int postage(const struct job *job)
{
    return parcel_postage(job->sender, job->min_pow, publish_level(job->sender));
}

static bool offer(struct job *job, struct span draft, struct answer *answer, struct error *error)
{
    const struct parcel parcel = {job->sender, job, &job->letter.article, postage(job)};
    sign(job, draft);
    if (!parcel_offer(&parcel, answer, error))
        return false;
    if (answer->lacks_chain) {
        if (!publish_again(job->sender, error))
            return false;
        sign(job, draft);
        if (!parcel_offer(&parcel, answer, error))
            return false;
    }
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
    sign(job, buf_span(&survey->draft));
    return parcel_stamp(job->sender, &job->letter.article, postage(job), error) &&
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

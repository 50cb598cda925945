#include "push/resending.h"

#include "base/clock.h"
#include "base/commands.h"
#include "draft/kinds.h"
#include "draft/vet.h"
#include "nntp/wildmat.h"
#include "outbox/outbox.h"
#include "outbox/restored.h"
#include "rules/policy.h"
#include "spool/articles.h"

#include <inttypes.h>

enum finding { FOUND_UNSENT, FOUND_SENT, FOUND_NOTHING_YET, FOUND_NO_PROOF };

struct doubt {
    uint32_t number;
    struct queued queued;
    struct article text; /* points into queued */
    enum finding finding;
};

struct inquest {
    const struct config *config;
    struct policy policy;
    struct restored restored;
    struct doubt *doubts;
    size_t count;
};

static bool load_drafts(struct inquest *inquest, struct error *error)
{
    const char *state_dir = inquest->config->state_dir;
    struct outbox_list list;
    bool loaded = outbox_list(state_dir, &list, error);
    inquest->doubts = mem_alloc(inquest->restored.count, sizeof *inquest->doubts);
    for (size_t i = 0; loaded && i < inquest->restored.count; i++) {
        const struct outbox_item *item = outbox_find(&list, inquest->restored.drafts[i]);
        if (!item || item->place == OUTBOX_REFUSED)
            continue;
        struct doubt *doubt = &inquest->doubts[inquest->count++];
        struct error reported_by_the_push;
        doubt->number = item->number;
        bool readable =
            outbox_load(state_dir, item, &doubt->queued, &reported_by_the_push) == FILE_READ &&
            verdict_ok(article_split(buf_span(&doubt->queued.text), &doubt->text));
        const struct draft_kind *kind = readable ? kinds_of(&doubt->queued) : NULL;
        doubt->finding = !kind || kind->goes_apart  ? FOUND_NO_PROOF
                         : inquest->restored.pulled ? FOUND_UNSENT
                                                    : FOUND_NOTHING_YET;
    }
    outbox_list_free(&list);
    return loaded;
}

/* Whether the pull has brought the draft's article, if there is one. */
static bool pull_would_show(const struct inquest *inquest, struct spool *spool,
                            const struct article *text)
{
    const struct policy *policy = &inquest->policy;
    struct group *group = groups_find(spool, text->group);
    const struct manifest *manifest = groups_manifest(spool, group);
    return wildmat_match(span_of(inquest->config->groups), text->group) &&
           policy_stores(policy, spool, text->group) &&
           inquest->restored.time >= policy_window(policy, group, clock_now()) &&
           !(manifest && vet_needs_approval(manifest, &policy->user, text));
}

static bool is_made_from(const struct article *article, const struct doubt *doubt)
{
    const struct article *text = &doubt->text;
    return !doubt->queued.sealed.len && span_equal(article->group, text->group) &&
           span_equal(article->subject, text->subject) && span_equal(article->body, text->body) &&
           span_equal(article->references, text->references) &&
           span_equal(article->control, text->control) &&
           span_equal(article->reaction, text->reaction) && span_equal(article->blobs, text->blobs);
}

/* The draft may have been changed before it was sent, or edited or cancelled afterwards. */
static bool may_stem_from(const struct article *article, const struct doubt *doubt)
{
    const struct article *text = &doubt->text;
    return span_equal(article->group, text->group) &&
           (doubt->queued.sealed.len || article_kind_is_control(article->kind) ||
            article->supersedes.len || span_equal(article->subject, text->subject) ||
            span_equal(article->body, text->body));
}

static void consider(struct inquest *inquest, const struct article *own)
{
    struct doubt *end = inquest->doubts + inquest->count;
    for (struct doubt *doubt = inquest->doubts; doubt < end; doubt++)
        if (doubt->finding != FOUND_SENT && is_made_from(own, doubt)) {
            doubt->finding = FOUND_SENT;
            return;
        }
    for (struct doubt *doubt = inquest->doubts; doubt < end; doubt++)
        if (doubt->finding == FOUND_UNSENT && may_stem_from(own, doubt))
            doubt->finding = FOUND_NO_PROOF;
}

static bool search_spool(struct inquest *inquest, struct error *error)
{
    enum { ARTICLES_PER_SESSION = 8192 };
    uint64_t sequence = inquest->restored.sequence;
    for (bool first = true, more = true; more; first = false) {
        struct spool *spool = spool_open_to_read(inquest->config->state_dir, error);
        if (!spool)
            return false;
        for (size_t i = 0; first && i < inquest->count; i++) {
            struct doubt *doubt = &inquest->doubts[i];
            if (doubt->finding == FOUND_UNSENT && !pull_would_show(inquest, spool, &doubt->text))
                doubt->finding = FOUND_NO_PROOF;
            groups_trim(spool);
        }
        for (size_t i = 0; more && i < ARTICLES_PER_SESSION; i++) {
            struct held held;
            more = articles_load_next(spool, &sequence, &held);
            if (more && key_equal(&held.entry.author, &inquest->policy.user))
                consider(inquest, &held.article);
            articles_release(&held);
        }
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}

static bool record(struct inquest *inquest, struct resending *resending, struct error *error)
{
    struct restored *restored = &inquest->restored;
    size_t listed = restored->count;
    restored->count = 0;
    for (const struct doubt *doubt = inquest->doubts; doubt < inquest->doubts + inquest->count;
         doubt++) {
        if (doubt->finding == FOUND_UNSENT)
            continue;
        enum finding *finding = mem_alloc(1, sizeof *finding);
        *finding = doubt->finding;
        *map_slot(&resending->findings, span_make(&doubt->number, sizeof doubt->number)) = finding;
        restored->drafts[restored->count++] = doubt->number;
    }
    return restored->count == listed || restored_save(inquest->config->state_dir, restored, error);
}

bool resending_review(struct resending *resending, const struct config *config, struct error *error)
{
    struct inquest inquest = {config, .policy = policy_of(config)};
    resending_free(resending);
    bool done = restored_load(config->state_dir, &inquest.restored, error);
    if (done && inquest.restored.count)
        done = policy_load_choices(&inquest.policy, config->state_dir, error) &&
               policy_load_user(&inquest.policy, config->state_dir, error) &&
               load_drafts(&inquest, error) &&
               (!inquest.restored.pulled || !inquest.count || search_spool(&inquest, error)) &&
               record(&inquest, resending, error);
    for (size_t i = 0; i < inquest.count; i++)
        queued_free(&inquest.doubts[i].queued);
    free(inquest.doubts);
    free(inquest.restored.drafts);
    policy_free(&inquest.policy);
    return done;
}

enum send_result resending_check(const struct resending *resending, uint32_t draft,
                                 struct error *error)
{
    const enum finding *finding = map_get(&resending->findings, span_make(&draft, sizeof draft));
    if (!finding)
        return SEND_OK;
    if (*finding == FOUND_SENT)
        return SEND_NEEDLESS;
    if (*finding == FOUND_NOTHING_YET)
        return SEND_WAITING(error,
                            "it comes from a backup, and waits for %s to show whether it has been "
                            "sent since",
                            commands_pull());
    return SEND_REFUSED(error,
                        "it comes from a backup, and may have been sent since; if it has not, run: "
                        "%s queue retry %" PRIu32,
                        commands_ctl(), draft);
}

void resending_free(struct resending *resending)
{
    map_free(&resending->findings, free);
}

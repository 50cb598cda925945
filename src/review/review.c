#include "review/review.h"

#include "base/clock.h"
#include "files/archived.h"
#include "people/names.h"
#include "people/registrar.h"
#include "render/access.h"
#include "render/view.h"
#include "review/for_you.h"
#include "review/occasions.h"
#include "rules/policy.h"
#include "spool/envelopes.h"
#include "spool/lists.h"
#include "spool/review_mark.h"
#include "timeline/gather.h"

/* One transaction, which readers wait for. */
enum { SESSION_TICKS = 200, SESSION_OCTETS = 256 << 10, FINDING_OCTETS = 1024 };

struct review {
    const struct config *config;
    struct viewer viewer;
    const struct sieve *sieve;
    uint64_t replies;

    /* For one session */
    struct names names;
    struct buf handles; /* as for_you_add_handles gives them */
    struct review_mark mark;
};

/* Finds out who the user is by now, and where the reading goes on. */
static void enter(struct review *review, struct spool *spool)
{
    review->names = (struct names){spool, review->config->names_group, clock_now()};
    buf_truncate(&review->handles, 0);
    if (review->viewer.has_user)
        for_you_add_handles(&review->handles, &review->names, &review->viewer.user);
    /* A council publishes certificates before the registrar moves to it. */
    struct registrar registrar = registrar_find(spool, review->config->names_group);
    char *reader = mem_printf("%s%s %s", review->config->names_group, registrar.council_id.text,
                              buf_text(&review->handles));
    /* Another "archive" makes other articles the user's own. */
    const char *archive = review->config->archive;
    struct hash hash = hash_labelled("review", span_of(reader), span_of(archive ? archive : ""));
    free(reader);
    review->mark = review_mark_get(spool);
    if (memcmp(&hash, &review->mark.reader, sizeof hash) != 0)
        review->mark = (struct review_mark){.reader = hash};
}

static bool is_shown(const struct review *review, const struct msgid *id)
{
    struct view view;
    bool shown = view_find(&view, &review->viewer, review->names.spool, NULL, id, VIEW_SHOWN);
    view_release(&view);
    return shown;
}

/* Returns about how many octets it has added to the spool. */
static size_t note(struct review *review, const struct held *held)
{
    struct spool *spool = review->names.spool;
    size_t added = names_note_article(&review->names, &held->article) ? held->raw.len : 0;
    if (!review->viewer.has_user || !held->entry.number ||
        !for_you_is(spool, &held->article, &review->viewer.user, buf_span(&review->handles)) ||
        !access_is_listed(spool, groups_find(spool, held->article.group)) ||
        !lists_add(spool, LIST_REPLIES, &held->entry.id, review->names.now))
        return added;
    review->replies += is_shown(review, &held->entry.id);
    return added + FINDING_OCTETS;
}

/* Whether the article gets a spare copy, because it may never be fetched again.  That is so for
 * what expiry keeps, which nodes drop sooner or later, and for the posts of the user's closed
 * groups, whose old epochs nodes may no longer serve. */
static bool is_own_data(const struct review *review, const struct article *article)
{
    struct spool *spool = review->names.spool;
    const struct viewer *viewer = &review->viewer;
    const struct policy policy = {.archive = review->config->archive};
    if ((viewer->has_user && key_equal(&article->author, &viewer->user)) ||
        policy_archives(&policy, article->group) ||
        (archived_any(&viewer->choices) && archived_has(&viewer->choices, spool, article)))
        return true;
    if (article->kind == KIND_ENCRYPTED || article_kind_is_control(article->kind))
        return envelopes_any(spool, article->group);
    return viewer->has_user && lists_number(spool, LIST_REPLIES, &article->id);
}

static bool read_some(struct review *review, struct error *error)
{
    struct spool *spool = spool_open_to_write(review->config->state_dir, SESSION_OCTETS, error);
    if (!spool)
        return false;
    enter(review, spool);
    int64_t deadline = clock_ticks() + SESSION_TICKS;
    bool more = true;
    size_t added = 0;
    do {
        struct held held;
        if (!archived_any(&review->viewer.choices))
            sieve_skip(review->sieve, buf_span(&review->handles), &review->mark.sequence);
        more = articles_load_next(spool, &review->mark.sequence, &held);
        if (more) {
            added += occasions_tell(spool, &review->viewer, &held.article);
            added += note(review, &held);
            if (is_own_data(review, &held.article))
                added += articles_keep_spare(spool, &held.entry, buf_span(&held.raw));
        }
        articles_release(&held);
        groups_trim(spool);
    } while (more && added < SESSION_OCTETS && clock_ticks() < deadline);
    review_mark_set(spool, &review->mark);
    return spool_close(spool, error);
}

static bool look(struct review *review, bool *due, struct error *error)
{
    struct spool *spool = spool_open_to_read(review->config->state_dir, error);
    if (!spool)
        return false;
    struct held held;
    enter(review, spool);
    *due = articles_load_next(spool, &review->mark.sequence, &held);
    articles_release(&held);
    return spool_close(spool, error);
}

bool review_run(const struct config *config, const struct log *log, uint64_t *replies,
                struct error *error)
{
    return review_sifted(&(struct sieve){.config = config}, log, replies, error);
}

bool review_sifted(const struct sieve *sieve, const struct log *log, uint64_t *replies,
                   struct error *error)
{
    const struct config *config = sieve->config;
    struct review review = {.config = config, .sieve = sieve};
    bool sound = viewer_load(&review.viewer, config, log, error);
    for (bool due = true; sound && due;)
        sound = look(&review, &due, error) && (!due || read_some(&review, error));
    *replies += sound ? review.replies : 0;
    viewer_free(&review.viewer);
    buf_free(&review.handles);
    return sound && gather_timeline(config, error);
}

#include "pull/leftovers.h"

#include "spool/deferred.h"

struct leftovers {
    struct pipeline *line;
    struct map asked;      /* Message-IDs, over all rounds */
    struct msgid_list ids; /* for this round */
    struct deferred_room room;
    bool any_awake;
};

static bool add(struct leftovers *left, const struct msgid *id)
{
    bool fresh = map_add(&left->asked, msgid_span(id));
    if (fresh)
        msgid_list_add(&left->ids, *id);
    return fresh;
}

/* A body is worth fetching again if what it lacked has come, or if it can be kept now. */
static bool consider(void *context, const struct deferral *deferral)
{
    struct leftovers *left = context;
    struct deferred_room *room = &left->room;
    if (deferral->origin.tag != left->line->visit->source->origin.tag || deferral->octets)
        return true;
    if (!deferral->shed_octets) {
        add(left, &deferral->id);
    } else if (room->bodies && deferral->shed_octets <= room->octets && add(left, &deferral->id)) {
        room->bodies--;
        room->octets -= deferral->shed_octets;
    }
    return true;
}

static bool find(struct leftovers *left)
{
    struct visit *visit = left->line->visit;
    struct wants *wants = &left->line->wants;
    struct error error;
    struct spool *spool = spool_open_to_read(visit->pull->config->state_dir, &error);
    /* Going through all that is deferred is costly, so the manifests found before come first. */
    if (spool && !wants_pending(wants)) {
        left->any_awake = deferred_any_awake(spool);
        wants_add_deferred(wants, spool);
    }
    if (spool && !wants_pending(wants) && !left->any_awake) {
        left->room = deferred_room(spool);
        deferred_walk(spool, NULL, consider, left);
    }
    /* Old posts that were refused, and that a pin has since named. */
    for (struct msgid_list *pinned = &visit->source->reopened; pinned->count; pinned->count--)
        add(left, &pinned->items[pinned->count - 1]);
    return (spool && spool_close(spool, &error)) || visit_fail_here(visit, &error);
}

/* A run that was stopped may have left articles that were woken, but not yet judged. */
static bool finish_waking(struct visit *visit)
{
    struct batch none = {0};
    struct error error;
    return commit_batch(visit->source, &none, visit_commit_mode(visit), &error) ||
           visit_fail_here(visit, &error);
}

/* Says whether there was anything to do, and it went well. */
static bool run_round(struct leftovers *left)
{
    struct visit *visit = left->line->visit;
    left->any_awake = false;
    if (!find(left) || (left->any_awake && !finish_waking(visit)))
        return false;
    if (!left->ids.count && !wants_pending(&left->line->wants))
        return left->any_awake;
    bool fetched = (visit->peer.link || visit_redial(visit) || visit_fail(visit)) &&
                   pipeline_refetch(left->line, &left->ids);
    free(left->ids.items);
    left->ids = (struct msgid_list){0};
    return fetched;
}

/* An ID that was kept to be fetched again is no use once the peer has lost the article. */
static void forget_gone(struct visit *visit, struct msgid_list *gone)
{
    struct error error;
    struct spool *spool =
        spool_open_to_write(visit->pull->config->state_dir, INGEST_OCTETS, &error);
    struct deferral deferral;
    for (size_t i = 0; spool && gone->count && i < INGEST_ARTICLES; i++)
        if (deferred_find(spool, &visit->source->origin, &gone->items[--gone->count], &deferral))
            deferred_remove(spool, &deferral);
    if (!spool || !spool_close(spool, &error))
        visit_fail_here(visit, &error);
}

void leftovers_fetch(struct pipeline *line)
{
    struct leftovers left = {.line = line};
    while (run_round(&left))
        continue;
    while (line->gone.count && !line->visit->failure)
        forget_gone(line->visit, &line->gone);
    free(left.ids.items);
    map_free(&left.asked, NULL);
}
